"""What a released version stored must open whole. The folders beside this file are never made again.

Each holds a data folder and a backup, with scripted answers to made-up texts, and what they gave then.
"""

import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.sites.running import Site
from tests.sites.test_deployment import rows_of, start_services
from tests.visitors import Visitor

FORMATS = sorted(Path(__file__).parent.glob("[0-9]*"))
EXPORTS = {
    "articles.csv": "export_articles pool",
    "scores.csv": "export_scores pool",
    "single.csv": "export single --full",
    "pairs.csv": "export pairs",
}
RESULTS = {"pool.json": "--pool pool", "single.json": "single", "pairs.json": "pairs"}


def assert_holds(now, then):
    """A later version may add keys and columns."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then, abs=1e-4) if isinstance(then, float) else then)


def assert_whole(site, stored):
    for name, words in EXPORTS.items():
        assert_holds(rows_of(site.run(*words.split())), rows_of((stored / name).read_text("utf-8")))
    for name, words in RESULTS.items():
        now = site.run("results", *words.split(), "--json")
        assert_holds(json.loads(now), json.loads((stored / name).read_text()))
    assert "tfidf says machine" in site.run("apply_detector", "pool", "tfidf", "--text", "Delve moreover tapestry.")
    (url,) = start_services(site, 1, [])
    for name in ("halfway", "newcomer"):
        assert "Tak , спасибо" in Visitor(f"/s/single/?PROLIFIC_PID={name}", url).finish().text
    people = {row["panel_id"] for row in rows_of(site.run("export", "single", "--full")) if row["status"] == "finished"}
    assert people >= {"halfway", "newcomer"}


@pytest.mark.same_everywhere
@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_a_data_folder_opens_whole(stored, tmp_path):
    shutil.unpack_archive(stored / "data.zip", tmp_path / "data")
    with Site(tmp_path, DATABASE_URL="", REDIS_URL="") as site:
        assert_whole(site, stored)


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_a_backup_restores_whole(stored, site):
    site.run("restore", stored / "backup.zip")
    assert_whole(site, stored)


def test_a_page_that_was_open_before_the_upgrade_goes_on_after_it(site):
    """The form is the one that format 1's pages sent, and nothing is loaded anew before it."""
    stored = FORMATS[0]
    with zipfile.ZipFile(stored / "backup.zip") as backup:
        people = map(json.loads, backup.read("tables/experiments_participant.jsonl").splitlines())
    (halfway,) = (person for person in people if person["panel_id"] == "halfway")
    site.run("restore", stored / "backup.zip")
    (url,) = start_services(site, 1, [])

    visitor = Visitor("/s/single/", url)
    form = {"answer": "machine", "confidence": "2", "language_errors": "no", "factual_errors": "yes", "why": "Typed"}
    address = f"/s/single/r/{halfway['token']}/"
    assert visitor.post(address, {"step": f"{halfway['stage']}-{halfway['step']}"}).step == "trial-2"
    visitor.post(address, form | {"step": "trial-2", "page_ms": "4321"})
    assert "Tak , спасибо" in visitor.finish().text
    rows = [row for row in rows_of(site.run("export", "single", "--full")) if row["panel_id"] == "halfway"]
    assert {row["status"] for row in rows} == {"finished"}
    assert [(row["answer"], row["confidence"]) for row in rows if row["page_ms"] == "4321"] == [("machine", "2")]


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("study", ["single", "pairs"])
def test_the_design_file_still_has_the_hash_that_was_registered(stored, study, site):
    site.run("restore", stored / "backup.zip")
    site.run("report", study, "package.zip")
    with zipfile.ZipFile(site.folder / "package.zip") as package:
        digest = hashlib.sha256(package.read("design.json")).hexdigest()
    assert digest == json.loads((stored / f"{study}.json").read_text())["design_hash"]
