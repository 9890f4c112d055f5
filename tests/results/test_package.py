"""The page, the CSV, the report and the R script are about the same people, with the same masks."""

import csv
import io
import random
import re
import shutil
import subprocess
import zipfile

import pytest

from experiments.answers.exclusions import overrule
from experiments.answers.importing import import_responses
from experiments.models import Participant, Trial
from results.analysis import Analysis
from results.report.package import write_package
from tests.conftest import missing
from tests.making import article_rows, as_file, command, make_pool, make_study
from tests.results.test_studies import exported, results
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db(transaction=True)

PEOPLE = {"counted": 37, "finished": 38, "everybody": 40}
MASKED = {"counted": 7, "finished": 3, "everybody": 0}
SCHOOLS = ["NA"] * 15 + ['=b "`'] * 15 + ["c"] * 5 + ["d"] * 5


@pytest.fixture
def schools():
    """School c has five people only with one who is excluded, and school d only with two who did not finish."""
    question = {"name": "school", "label": "School?", "options": list(dict.fromkeys(SCHOOLS))}
    study = make_study(make_pool(article_rows(6, paired=False)), questions=[question], trials=12, draft=True)
    chance, rows = random.Random(0), []
    for article in study.pool.articles.order_by("key"):
        ease = {condition: chance.uniform(0.3, 0.9) for condition in "ab"}
        right, wrong = ("human", "machine") if article.source == "human" else ("machine", "human")
        for person, school in enumerate(SCHOOLS):
            condition = "ab"[person % 2]
            answer = right if chance.random() < ease[condition] else wrong
            rows.append(
                {"participant": person, "condition": condition, "article": article.key, "answer": answer}
                | {"school": school, "status": "unfinished" if person >= 38 else "finished"}
            )
    import_responses(study, as_file(rows))
    overrule(Participant.objects.filter(background__school="c").first(), "exclude", "Asked to")
    return study


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def assert_r_agrees(folder, study, *options):
    if not shutil.which("Rscript"):
        missing("R with lme4 is not installed.")
    command("report", study, folder / "package.zip", *options)
    shutil.unpack_archive(folder / "package.zip", folder)
    script = 'source("refit.R"); write.csv(cbind(fit$coefficients, half, n = nobs(model)), "fit.csv")'
    printed = subprocess.check_output(["Rscript", "-e", script], cwd=folder, text=True)

    model = results(study, *options)["mixed_model"]
    _, *theirs = csv.reader((folder / "fit.csv").read_text().splitlines())
    assert model["problem"] is None
    for term, (_, *figures) in zip(model["terms"], theirs, strict=True):
        estimate, se, _, p, _, answers = map(float, figures)
        assert (term["estimate"], term["se"], term["p"]) == pytest.approx((estimate, se, p), abs=0.003)
        assert answers == model["n"]
    for slope in model["slopes"]:
        sd = re.search(rf"{slope['group']}:{slope['term']} +\(Intercept\) +\S+ +(\S+)", printed)[1]
        assert slope["sd"] == pytest.approx(2**0.5 * float(sd), abs=0.005)
    return model


@pytest.mark.parametrize("include", PEOPLE)
def test_every_download_has_the_pages_people_and_masks(schools, researcher, include):
    base = f"/admin/studies/{schools.pk}"
    page = researcher.get(f"{base}/results/?include={include}").text
    linked = researcher.get(re.search(r'href="([^"]*)">Download answers', page)[1]).getvalue()
    package = zipfile.ZipFile(io.BytesIO(researcher.get(f"{base}/package.zip?include={include}").getvalue()))
    served = researcher.get(f"/api/studies/{schools.pk}/export/?include={include}").getvalue()
    rows = rows_of(linked)

    assert rows == rows_of(package.read("answers.csv")) == rows_of(served) == exported("--include", include)
    assert len({row["participant"] for row in rows}) == PEOPLE[include]
    assert len({row["participant"] for row in rows if row["school"] == "masked"}) == MASKED[include]
    for text in (page, researcher.get(f"{base}/report.html?include={include}").getvalue().decode()):
        assert f"{PEOPLE[include]} participants told" in text
        assert re.findall(r"masked for (\d+) of", text) == ([str(MASKED[include])] if MASKED[include] else [])


def test_the_short_forms_still_give_everybody(schools, researcher):
    addresses = [f"/admin/studies/{schools.pk}/answers.csv?all", f"/api/studies/{schools.pk}/export/?everybody=true"]
    for address in addresses:
        assert rows_of(researcher.get(address).getvalue()) == exported("--all") == exported("--include", "everybody")


def test_the_model_says_what_masking_cost_it(schools):
    notes = results("study", "--term", "school")["mixed_model"]["notes"]
    assert "84 answers are left out because masking hides a term's value for them." in notes

    for person in Participant.objects.filter(background__school="NA")[4:]:
        overrule(person, "exclude", "Asked to")
    model = results("study", "--term", "school")["mixed_model"]
    assert "school is left out: masking rare background answers leaves it fewer than two levels." in model["notes"]
    assert model["n"] == 26 * 12


def test_a_question_that_nobody_answered_is_not_said_to_be_masked(schools):
    found = results("study", "--term", "age")
    assert found["masking"] == {"participants": 7, "questions": [{"question": "school", "participants": 7}]}
    assert found["mixed_model"]["notes"][0] == "age is left out: it has fewer than two levels."
    assert {row["age"] for row in exported()} == {""}


def test_somebody_who_finishes_meanwhile_is_not_in_the_package():
    study = make_study()
    Visitor("/s/study/").finish()
    analysis, file = Analysis(study), io.BytesIO()
    Visitor("/s/study/").finish()
    write_package(analysis, file, with_texts=False)
    assert len(rows_of(zipfile.ZipFile(file).read("answers.csv"))) == analysis.as_json()["answers"] == 4


@pytest.mark.same_everywhere
@pytest.mark.parametrize("include", PEOPLE)
def test_r_fits_the_same_rows_and_slopes(schools, tmp_path, include):
    terms = ["--term", "condition", "--term", "school", "--term", "source"]
    model = assert_r_agrees(tmp_path, "study", "--include", include, *terms)
    assert model["n"] == 12 * (PEOPLE[include] - MASKED[include])
    assert [(row["term"], row["group"]) for row in model["slopes"]] == [
        ("condition", "article"),
        ("school", "article"),
        ("source", "participant"),
    ]
    assert model["slopes"][0]["sd"] > 0.3


@pytest.mark.same_everywhere
@pytest.mark.parametrize("options", [(), ("--random", "crossed")], ids=["slopes", "crossed"])
def test_r_refits_the_danish_model(danish, tmp_path, options):
    assert len(assert_r_agrees(tmp_path, "danish", *options)["terms"]) == 8


def test_an_unknown_order_and_unmeasured_signals_are_missing(tmp_path):
    make_study()
    for seed in range(4):
        Visitor("/s/study/", seed=seed).finish()
    unknown = list(Participant.objects.values_list("pk", flat=True)[:1])
    Participant.objects.filter(pk__in=unknown).update(order_known=False)
    Trial.objects.filter(participant__in=unknown).update(copied=None, left_tab=None, translated=None)

    empty = [row for row in exported() if not row["position"]]
    assert [(row["copied"], row["left_tab"], row["translated"]) for row in empty] == [("", "", "")] * 4
    assert [row["n"] for row in results()["learning"]["by_position"]] == [3] * 4

    Participant.objects.update(order_known=False)
    assert results()["learning"] == {"n": 0, "by_position": [], "slope": None}
    command("report", "study", tmp_path / "package.zip")
    codebook = rows_of(zipfile.ZipFile(tmp_path / "package.zip").read("codebook.csv"))
    assert {row["column"] for row in codebook if "Empty where" in row["meaning"]} == {
        "position",
        "copied",
        "left_tab",
        "translated",
    }
