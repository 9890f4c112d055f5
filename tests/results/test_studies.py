import csv
import hashlib
import io
import json
import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from detectors.files import import_scores
from detectors.models import Run
from experiments.answers.anonymising import anonymiser
from experiments.answers.exclusions import overrule
from experiments.answers.importing import import_responses
from experiments.design.questions import Question
from experiments.models import Participant, Study
from experiments.studies import open_study
from results import stored_model
from results.harder import create_harder_study
from tests.making import article_rows, as_file, change_questions, command, finish, items_of, make_pool, make_study
from tests.visitors import Visitor
from whowrote.articles.editing import save_article, settle
from whowrote.errors import Refusal
from whowrote.jobs.models import Job

pytestmark = pytest.mark.django_db(transaction=True)


def results(study="study", *options):
    return json.loads(command("results", study, "--json", *options))


def judges(*options):
    return {row["name"]: row for row in results("study", *options)["judges"]}


def score(pool, name, chance=lambda article: 0.1 if article.source == "human" else 0.9, skip=0):
    rows = [{"article": a.key, "detector": name, "p_machine": chance(a)} for a in pool.articles.order_by("id")[skip:]]
    return import_scores(pool, as_file(rows))


def exported(*options, study="study"):
    return list(csv.DictReader(io.StringIO(command("export", study, *options).lstrip("\ufeff"))))


def without_dates(part):
    """Whether a detector came after the opening depends on when each study opened."""
    if not isinstance(part, list):
        return part
    return [{key: value for key, value in row.items() if key != "added_later"} for row in part]


def downloads(client, study):
    """Everything that the results page links to, with archives opened."""
    base = f"/admin/studies/{study.pk}/results/"
    page = client.get(base).text
    found = {"page": page.encode()}
    for link in set(re.findall(r'href="([^"]*(?:\.(?:csv|tex|svg|pdf|html|zip)|\d/articles/)[^"]*)"', page)):
        response = client.get(link if link.startswith("/") else base + link)
        assert response.status_code == 200, link
        found[link] = response.getvalue()
        if ".zip" in link:
            archive = zipfile.ZipFile(io.BytesIO(found.pop(link)))
            found |= {f"{link}/{name}": archive.read(name) for name in archive.namelist()}
    return found


def test_detectors_stand_on_the_whole_selection_and_then_on_what_was_judged():
    study = make_study()
    score(study.pool, "oracle")
    assert (judges()["oracle"]["n"], judges()["humans"]["accuracy"]) == (32, None)
    Visitor("/s/study/").finish()
    Visitor("/s/study/").start().send()
    assert [row["n"] for row in judges().values()] == [4, 4, 4]
    assert [row["n"] for row in judges("--include", "everybody").values()] == [5, 5, 5]


def test_a_detector_without_every_score_is_incomplete_and_has_no_numbers():
    study = make_study()
    score(study.pool, "partial", skip=1)
    row = judges()["partial"]
    assert (row["complete"], row["missing"], row["accuracy"], row["auroc"]) == (False, 1, None, None)
    assert "Incomplete: it has not scored 1" in command("results", "study")


def test_later_edits_change_no_result_and_a_later_detector_scores_the_frozen_texts():
    pool = make_pool()
    score(pool, "early")
    make_study(pool)
    Visitor("/s/study/").finish()
    before = results()
    for article in pool.articles.all():
        article.original = "Edited. " + article.original
        save_article(article, leave_out=False)
    settle([pool])
    assert results() == before
    assert "add the column body_sha256" in score(pool, "edited")
    frozen = [
        {"article": s.key, "detector": "frozen", "p_machine": 1, "body_sha256": s.digest} for s in pool.snapshots.all()
    ]
    import_scores(pool, as_file(frozen))
    command("detect", "pool", "tfidf")
    marks = {name: (row["complete"], row.get("added_later")) for name, row in judges().items()}
    assert marks == {
        "humans": (True, None),
        "majority": (True, None),
        "early": (True, False),
        "edited": (False, True),
        "frozen": (True, True),
        "tfidf": (True, True),
    }


def test_a_new_run_never_replaces_a_row():
    pool = make_study().pool
    score(pool, "mine")
    assert "has these scores already" in score(pool, "mine")
    assert "as mine-2" in score(pool, "mine", lambda article: 0.7)
    assert "as humans-2" in score(pool, "humans")
    assert [judges()[name]["accuracy"] for name in ("mine", "mine-2")] == [1, 0.5]


def test_rows_are_weighted_to_the_designs_share():
    study = make_study(machine_share=25)
    score(study.pool, "trusting", lambda article: 0.1)
    import_responses(
        study,
        as_file([{"participant": 1, "article": i.texts[0].key, "answer": "human"} for i in items_of(study)[:9]]),
    )
    assert [(row["accuracy"], row["balanced_accuracy"]) for row in judges().values()] == [(0.75, 0.5)] * 3


def test_exclusions_are_left_out_unless_asked_for_and_reported_both_ways():
    make_study()
    for _ in range(3):
        Visitor("/s/study/").finish()
    overrule(Participant.objects.first(), "exclude", "Asked to")
    assert [row["n"] for row in results()["exclusions"]] == [8, 12]
    assert results()["flow"]["standard"]["excluded"] == 1
    assert (len(exported()), len(exported("--all")), judges("--include", "finished")["humans"]["n"]) == (
        8,
        12,
        12,
    )


@pytest.mark.parametrize(
    "design",
    [
        {"trial_type": "pair"},
        {"machine_share": 25, "conditions": [{"name": "b"}, {"name": "a", "show_headline": False}]},
    ],
)
def test_any_design_survives_export_and_import(design, tmp_path):
    extra = {"name": "native", "label": "Native?", "options": ["yes", "no"], "identifying": False}
    study = make_study(
        make_pool(article_rows(8, "ab")), questions=[extra], attention_checks=1, judgments=9, draft=True, **design
    )
    change_questions(study, confidence={"options": tuple("abc" if "trial_type" in design else "abcdefg")})
    open_study(study)
    score(study.pool, "oracle")
    for seed in range(14):
        Visitor("/s/study/", seed=seed).finish()
    overrule(Participant.objects.first(), "exclude", "Asked to")
    (tmp_path / "answers.csv").write_text(command("export", "study", "--all"), newline="")
    make_study(study.pool, "again", draft=True, seed=99)
    command("import_responses", "again", tmp_path / "answers.csv")
    first, again = results(), results("again")
    for part in (
        "judges",
        "by_condition",
        "contrasts",
        "by_generator",
        "mixed_model",
        "pan",
        "exclusions",
        "crowd",
        "flags",
    ):
        assert without_dates(again[part]) == without_dates(first[part]), part
    assert [found["judges"][-1]["added_later"] for found in (first, again)] == [True, False]
    assert [row["native"] for row in exported("--full", study="again")] == [row["native"] for row in exported("--all")]
    if "trial_type" in design:
        assert [row["roc_auc"] for row in results()["pan"] if row["name"] == "oracle"] == [1]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"article": "nowhere"}, "Row 3: pool has no usable test article “nowhere”"),
        ({"answer": "1"}, "Row 3: answer must be human or machine, not “1”"),
        ({"confidence": "6"}, "Row 3: confidence must be 1 or 2 or 3 or 4 or 5"),
        ({"ai_knowledge": "3"}, "Row 3: ai_knowledge differs from the same participant's row 2"),
        ({"article": "test0-0-human"}, "Row 3: this participant has the same article"),
    ],
)
def test_bad_responses_are_refused_by_row_and_leave_the_draft_a_draft(change, problem):
    study = make_study(draft=True)
    row = {
        "participant": "a",
        "article": "test0-0-human",
        "answer": "Human",
        "confidence": "2.0",
        "ai_knowledge": "1",
    }
    with pytest.raises(Refusal, match=problem):
        import_responses(study, as_file([row, row | {"article": "test0-1-bot"} | change]))
    assert (Study.named("study").state, Participant.objects.count()) == ("draft", 0)


@pytest.mark.parametrize("value", ["1.2", "-0.1", "nan", "high", ""])
def test_a_score_that_is_no_probability_is_refused(value):
    with pytest.raises(Refusal, match="Row 2: p_machine must be a number from 0 to 1"):
        score(make_pool(), "bad", lambda article: value)
    assert not Run.objects.exists()


def test_no_default_download_holds_a_panel_id_free_text_or_a_rare_age(researcher):
    free = [{"page": page, "name": f"{page}_text", "kind": "text", "label": "Why?"} for page in ("trial", "background")]
    study = make_study(questions=free, judgments=9)
    for number in range(8):
        age = "97.125" if number == 0 else str(25 + number)
        Visitor(f"/s/study/?PROLIFIC_PID=PANELID{number}").finish(
            age=age, gender="man", trial_text="SECRETWORD", background_text="SECRETWORD"
        )
    overrule(Participant.objects.last(), "exclude", "PANELID7 asked")
    found = downloads(researcher, study) | {
        name: researcher.get(f"/api/studies/{study.pk}/{name}/").getvalue() for name in ("export", "results")
    }
    secrets = [
        "PANELID",
        "SECRETWORD",
        "97.125",
        "65 or more",
        *Participant.objects.values_list("token", flat=True),
    ]
    assert len(found) > 30
    assert [(name, secret) for name, content in found.items() for secret in secrets if secret.encode() in content] == []
    assert {(row["age"], row["gender"]) for row in exported()} == {("25 to 34", "man"), ("masked", "masked")}
    assert not re.search(r"\d\d:\d\d", command("export", "study"))
    assert [row["participant"] for row in exported()] == sorted(row["participant"] for row in exported())
    assert {"PANELID0", "SECRETWORD", "97.125"} <= {cell for row in exported("--full") for cell in row.values()}
    design = next(content for name, content in found.items() if name.endswith("design.json"))
    assert hashlib.sha256(design).hexdigest() == study.design_hash


def test_hostile_names_stay_text_in_pages_figures_latex_and_csv(researcher):
    hostile = '=<script>$\\input{x}$&"\x01'
    pool = make_pool(article_rows(8, [hostile, "b"]), name=f"{hostile}\r\nX: y")
    study = make_study(pool, conditions=[{"name": hostile}, {"name": "b"}])
    score(pool, hostile)
    for seed in range(6):
        Visitor("/s/study/", seed=seed).finish()
    for name, content in downloads(researcher, study).items():
        if ".svg" in name:
            assert not [node for node in ElementTree.fromstring(content).iter() if node.tag.endswith("script")]
        elif ".tex" in name:
            assert b"\\input" not in content
        elif re.search(r"\.csv($|\?)", name):
            assert not [
                cell for row in csv.reader(io.StringIO(content.decode())) for cell in row if cell.startswith("=")
            ]
        elif name == "page" or ".html" in name or "articles/" in name:
            assert b"<script>" not in content
    assert "\n" not in researcher.get(f"/admin/pools/{pool.pk}/articles.csv")["Content-Disposition"]


@pytest.mark.parametrize("people", [0, 1, 3])
def test_the_page_reads_with_few_answers(researcher, people):
    study = make_study()
    for _ in range(people):
        Visitor("/s/study/").finish()
    page = downloads(researcher, study)["page"].decode()
    assert (f"{people} participant" if people else "Nobody has finished yet") in page
    assert not re.search(r"\b(nan|None|inf)\b", page)
    assert ("The model is not estimated" in page) == bool(people)


def test_a_rehearsal_is_marked_everywhere_and_counts_nowhere(researcher, tmp_path):
    study = make_study(
        draft=True, attention_checks=1, exclude_for=["speeding"], conditions=[{"name": "a", "feedback": True}]
    )
    command("rehearse", "study")
    rehearsal = Study.named("study-rehearsal")
    assert (rehearsal.closed_itself, study.participants.count(), Study.named("study").state) == (
        True,
        0,
        "draft",
    )
    for name, content in downloads(researcher, rehearsal).items():
        if not re.search(r"\.pdf|(scores|articles)\.csv|design\.json|refit\.R", name):
            assert re.search(rb"(?i)simulated", content), name
    (tmp_path / "answers.csv").write_text(command("export", "study-rehearsal"), newline="")
    with pytest.raises(CommandError, match="Simulated answers cannot enter a real study"):
        command("import_responses", "study", tmp_path / "answers.csv")
    assert Visitor("/s/study-rehearsal/").response.status_code == 404


def test_the_planner_finds_that_a_smaller_effect_needs_more():
    make_study(draft=True)
    for effect in (15, 6):
        command("power", "study", "--effect", effect, "--simulations", 50)
    small, large = (
        min(row["participants"] for row in job.details["sizes"] if row["enough"]) for job in Job.objects.all()
    )
    assert small > 2 * large


def test_a_large_model_is_fitted_by_a_worker_and_not_by_the_request(
    danish, researcher, monkeypatch, settings, tmp_path
):
    monkeypatch.setattr(stored_model, "QUICK_ANSWERS", 100)
    settings.CACHE, page = tmp_path, f"/admin/studies/{danish.pk}/results/"
    assert "Odds ratio" not in researcher.get(page).text
    researcher.post(f"/admin/studies/{danish.pk}/fit/")
    finish(Job.objects.get())
    assert "Odds ratio" in researcher.get(page).text


def test_a_harder_study_takes_what_fools_a_detector_and_marks_it():
    pool = make_pool()
    score(
        pool,
        "weak",
        lambda article: 0.9 if article.source == "bot" and len(article.key) > len("test0-0-bot") else 0.2,
    )
    open_study(create_harder_study("study", Run.objects.get()))
    row = judges()["weak"]
    assert (row["n"], row["machine"]["recall"], row["selected_against"]) == (20, 0, True)


LISTS = [
    *(
        f"/admin/{name}/"
        for name in (
            "articles/pool",
            "articles/article",
            "experiments/study",
            "experiments/participant",
            "jobs/job",
        )
    ),
    *(f"/api/{name}/" for name in ("pools", "articles", "studies", "jobs", "detector-runs")),
    "/admin/",
]


def test_lists_take_a_fixed_number_of_queries(researcher):
    def grow(name):
        make_study(make_pool(article_rows(4, words=10, seed=name), name), name)
        command("detect", name, "bow")
        Visitor(f"/s/{name}/").finish()
        counts = []
        for path in LISTS:
            with CaptureQueriesContext(connection) as queries:
                assert researcher.get(path).status_code == 200
            counts.append(len(queries))
        return counts

    assert grow("one") == grow("two") == grow("three")


def test_agreement_on_pairs_does_not_depend_on_how_the_ids_sort():
    pool = make_pool([row | {"id": row["id"][::-1] if n % 4 else row["id"]} for n, row in enumerate(article_rows(4))])
    study = make_study(pool, trial_type="pair")
    shown = [item for item in items_of(study) if not item.is_machine]
    rows = [
        {
            "participant": n,
            "article": i.texts[0].key,
            "second_article": i.texts[1].key,
            "answer": ("machine", "human")[n > 0],
        }
        for n in range(4)
        for i in shown
    ]
    import_responses(study, as_file(rows))
    assert results()["fleiss_kappa"] == 0


def test_a_missing_confidence_costs_only_its_own_answer():
    study = make_study()
    rows = [
        {
            "participant": 1,
            "article": i.texts[0].key,
            "answer": "human",
            "confidence": 5 if i.texts[0].source == "human" else 1,
        }
        for i in items_of(study)
    ]
    import_responses(study, as_file([rows[0] | {"confidence": ""}, *rows[1:]]))
    assert (judges()["humans"]["auroc"], judges()["humans"]["notes"]) == (
        1,
        ["AUROC is on the 31 answers that have a confidence."],
    )


@given(st.lists(st.tuples(st.integers(18, 70), st.sampled_from("ab"), st.sampled_from("xyz")), max_size=80))
def test_whatever_identifying_answers_remain_are_shared_by_five(people):
    names = ["age", "gender", "school"]
    questions = [Question(name, name, kind="number", identifying=True) for name in names]
    everybody = [dict(zip(names, own, strict=True)) for own in people]
    anonymise = anonymiser(everybody, questions)
    assert set(anonymise({"age": 30, "gender": "arrived since", "school": "x"}).values()) == {"masked"}
    combinations = Counter(tuple(anonymise(answers).values()) for answers in everybody)
    assert all(count >= 5 or set(own) == {"masked"} for own, count in combinations.items())


def test_an_age_on_a_scale_is_not_taken_for_years():
    anonymise = anonymiser([{"age": 2}] * 5, [Question("age", "Age", kind="scale", identifying=True)])
    assert anonymise({"age": 2}) == {"age": 2}


def test_imported_ids_and_comments_reach_no_download_and_the_ids_are_not_stored(researcher):
    study = make_study(draft=True)
    rows = [
        {"participant": f"PANELID{n}", "article": f"test0-{n}-{source}", "answer": "human", "pid": f"PANELID{n}"}
        | {"comment": f"SECRETWORD{n}" * (n < 3), "hand": ["left", "right"][n % 2], "sona": 48_151 + n}
        for n in range(10)
        for source in ("human", "bot")
    ]
    import_responses(study, as_file(rows))
    assert "10 participants were there already" in import_responses(study, as_file(rows))
    found = b"".join(downloads(researcher, study).values())
    assert [secret for secret in (b"PANELID", b"SECRETWORD", b"48151 ") if secret in found] == []
    assert Counter(row["hand"] for row in exported()) == {"left": 10, "right": 10}
    assert not Participant.objects.filter(imported_as__contains="PANELID").exists()
