"""What every question must do. The one that the manual shows how to add is held to it too."""

import re
from collections import Counter
from pathlib import Path

import pytest

from detectors.models import Score
from experiments.answers.importing import import_responses
from results import analysis
from results.plain import as_json
from tests.making import article_rows, as_file, items_of, make_pool, make_study
from tests.results.test_studies import judges, results, score
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db(transaction=True)


def from_the_manual():
    page = (Path(__file__).parents[2] / "docs/statistics.md").read_text().partition("## Adding a question")[2]
    names = {"__name__": __name__}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    return names["Leaning"]


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_no_two_questions_share_a_key_a_section_or_a_table():
    study = make_study(make_pool(article_rows(8, "ab")), conditions=[{"name": "a"}, {"name": "b"}])
    score(study.pool, "oracle")
    for seed in range(4):
        Visitor("/s/study/", seed=seed).finish()

    for found in (analysis.Analysis(study), analysis.PoolAnalysis(study.pool)):
        assert repeated(key for question in found.questions for key in as_json(found.findings(question))) == []
        assert repeated(section.name for section in found.sections()) == []
        assert repeated(table.name for section in found.sections() for table in section.tables) == []


def test_a_new_question_reaches_the_json_the_page_the_report_and_the_downloads(researcher, monkeypatch):
    monkeypatch.setattr(analysis, "STUDY_QUESTIONS", [*analysis.STUDY_QUESTIONS, from_the_manual()])
    study = make_study()
    score(study.pool, "suspicious", lambda article: 0.9)
    Visitor("/s/study/").finish(answer="human")

    assert {row["name"]: row["said_machine"] for row in results()["leaning"]} == {
        "humans": 0,
        "majority": 0,
        "suspicious": 1,
    }
    base = f"/admin/studies/{study.pk}"
    for address in ("results/", "report.html", "results/leaning.tex"):
        assert b"Judged machine" in researcher.get(f"{base}/{address}").getvalue()
    assert b"name,said_machine,said_machine_low" in researcher.get(f"{base}/results/leaning.csv").getvalue()


def test_an_abstention_counts_once_for_each_text_wherever_it_was_shown():
    study = make_study(make_pool(article_rows(4)), trial_type="pair")
    score(study.pool, "shy", lambda article: 0.5)
    Score.objects.filter(article__endswith="bot").update(abstained=True)
    rows = [
        {"participant": 1, "article": item.keys[0], "second_article": item.keys[1], "answer": "human"}
        for item in items_of(study)
        if not item.is_machine
    ]
    import_responses(study, as_file(rows))
    assert judges()["shy"]["abstained"] == 4
