"""Backups of format 1 with other rows in them: what SQLite let a site store, and what its imports made."""

import hashlib
import json
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.validators import MaxValueValidator
from django.db import models

from tests.sites.test_deployment import rows_of

BACKUP = Path(__file__).parents[1] / "formats/1/backup.zip"
SEED = 202701041430


def tables_of(path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.startswith("tables/")]
        return {Path(name).stem: [json.loads(line) for line in archive.read(name).splitlines()] for name in names}


def hash_of(design):
    return hashlib.sha256((json.dumps(design, indent=1, sort_keys=True) + "\n").encode()).hexdigest()


def single(tables):
    return next(study for study in tables["experiments_study"] if study["slug"] == "single")


def version_of_single(tables):
    (version,) = (row for row in tables["experiments_version"] if row["study_id"] == single(tables)["id"])
    assert version["hash"] == hashlib.sha256(version["document"].encode()).hexdigest()
    return version


def restore(site, tables):
    """Gives the tables as the site then has them."""
    single(tables)["design_hash"] = hash_of(single(tables)["design"])
    with zipfile.ZipFile(BACKUP) as original, zipfile.ZipFile(site.folder / "changed.zip", "w") as changed:
        for name in original.namelist():
            if name.startswith("tables/"):
                changed.writestr(name, "".join(json.dumps(row) + "\n" for row in tables[Path(name).stem]))
            else:
                changed.writestr(name, original.read(name))
    site.run("restore", "changed.zip")
    site.run("backup", "restored.zip")
    return tables_of(site.folder / "restored.zip")


def import_column(tables, name, values, kind="text", page="background", options=""):
    """As if the study's answers had come from a file with this column."""
    study = single(tables)
    question = {"name": name, "label": name, "kind": kind, "page": page, "options": options, "required": False}
    question |= {"hint": "", "identifying": True, "least": None, "most": None, "screen_out": ""}
    study["design"]["questions"] = [*(q for q in study["design"]["questions"] if q["name"] != name), question]
    rows = [row for row in tables["experiments_question"] if (row["study_id"], row["name"]) != (study["id"], name)]
    row = question | {"id": max(row["id"] for row in rows) + 1, "study_id": study["id"], "order": 100}
    tables["experiments_question"] = [*rows, row]

    people = {person["id"]: person for person in tables["experiments_participant"] if person["study_id"] == study["id"]}
    for person in people.values():
        person["imported_as"] = f"hash{person['id']}"
    answers = [trial["details"] for trial in tables["experiments_trial"] if trial["participant_id"] in people]
    if page == "background":
        answers = [person["background"] for person in people.values()]
    for number, given in enumerate(answers):
        given[name] = values[number % len(values)]


def test_numbers_and_names_beyond_postgresqls_columns_restore_unchanged(site):
    tables = tables_of(BACKUP)
    single(tables).update(seed=SEED, participant_cap=2**40)
    single(tables)["design"]["settings"]["seed"] = SEED
    tables["articles_pool"][0]["name"] = "long" * 40
    restored = restore(site, tables)

    study = single(restored)
    assert (study["stored_design"]["seed"], study["participant_cap"], restored["articles_pool"][0]["name"]) == (
        SEED,
        2**40,
        "long" * 40,
    )
    assert version_of_single(restored)["hash"] == single(tables)["design_hash"]
    assert "is a draft" in site.run("create_study", "next", "--pool", "long" * 40, "--trials", 2, "--seed", SEED + 1)


def test_every_number_that_a_researcher_sets_fits_postgresql():
    for name in ("Study", "Arm"):
        for field in apps.get_model("experiments", name)._meta.concrete_fields:
            if isinstance(field, models.IntegerField) and not isinstance(field, models.BigIntegerField):
                limits = [rule.limit_value for rule in field.validators if isinstance(rule, MaxValueValidator)]
                assert min(limits) < 2**31 - 1, field


@pytest.mark.parametrize(("kind", "options", "values"), [("text", "", ["high", "low"]), ("choice", "no\nyes", ["no"])])
def test_a_stored_confidence_in_words_gives_results_under_the_same_hash(site, kind, options, values):
    tables = tables_of(BACKUP)
    import_column(tables, "confidence", values, kind, "trial", options)
    restored = restore(site, tables)

    assert version_of_single(restored)["hash"] == single(tables)["design_hash"]
    assert json.loads(site.run("results", "single", "--json"))["confidence"] == []
    assert {row["imported_confidence"] for row in rows_of(site.run("export", "single", "--full"))} == set(values)


def test_stored_ip_addresses_go_at_once_and_imported_ids_when_they_are_erased(site):
    tables = tables_of(BACKUP)
    import_column(tables, "ipaddress", ["192.0.2.7", "2001:db8::7", "::ffff:192.0.2.7", "192.0.2.7, 192.0.2.8"])
    import_column(tables, "lab", ["192.0.2.1", "192.0.2.2"], "choice", options="192.0.2.1\n192.0.2.2")
    import_column(tables, "prolific_pid", ["PRIVATE"])
    import_column(tables, "remark", ["At 12:30:45, version 1.2.3"])
    restored = restore(site, tables)

    assert [text in json.dumps(restored) for text in ("192.0.2", "db8:", "::ffff", "PRIVATE")] == [False] * 3 + [True]
    assert version_of_single(restored)["hash"] != single(tables)["design_hash"]
    site.run("shell", "-c", "from experiments.panels.panel_ids import *; purge_panel_ids(Study.named('single'))")
    full = site.run("export", "single", "--full")
    assert "PRIVATE" not in full
    assert "At 12:30:45, version 1.2.3" in full
