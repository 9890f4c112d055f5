"""What every trial type must do. The one that the manual shows how to add is held to it too."""

import ast
import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest

from experiments.answers.importing import import_responses
from experiments.assignment.selection import select
from experiments.design.items import shown_items
from experiments.models import Trial
from experiments.trials import TRIAL_TYPES
from tests.experiments.simulation import demand, texts
from tests.making import as_file, command, make_pool, make_study
from tests.visitors import Visitor
from whowrote.articles.text.kinds import NEWS

ROOT = Path(__file__).parents[2]


def from_the_manual():
    page = (ROOT / "docs/architecture.md").read_text().partition("## Adding a trial type")[2]
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    return list(names.values())[-1]()


@pytest.fixture(params=[*TRIAL_TYPES.values(), from_the_manual()], ids=lambda each: each.name)
def trial_type(request, monkeypatch):
    monkeypatch.setitem(TRIAL_TYPES, request.param.name, request.param)
    return request.param


def right_response(trial_type, study, visitor):
    trial = Trial.objects.get(participant__token=visitor.path.split("/")[-2], step=visitor.step.partition("-")[2])
    shown = [place.snapshot for place in trial.item.places.all()] if trial.item else None
    return trial.expected or next(each for each in trial_type.verdicts if trial_type.is_right(shown, each))


def test_its_items_are_of_one_story_and_a_guess_is_right_by_its_chance(trial_type):
    selection = select(texts(24, "ab"), demand(trial_type.name, practice=4))
    assert list(trial_type.options()) == list(trial_type.verdicts)
    for item in (*selection.items, *selection.practice):
        assert len(item) == len(trial_type.labels()) == len(trial_type.article_columns)
        assert len({text.story for text in item}) == 1
        assert np.mean([trial_type.is_right(item, response) for response in trial_type.verdicts]) == trial_type.chance
        assert trial_type.reveal(item, NEWS)
    assert {trial_type.response_to(trial_type.answer_cell(each)) for each in trial_type.verdicts} == {
        *trial_type.verdicts
    }


def test_a_detector_that_knows_each_text_knows_each_item_and_a_gap_stays_one(trial_type):
    items = select(texts(24), demand(trial_type.name)).items
    scores = np.array([[0.9 if text.is_machine else 0.2 for text in item] for item in items])
    assert (trial_type.p_machine(scores) > 0.5).tolist() == [trial_type.is_machine(item) for item in items]
    scores[0, -1] = np.nan
    assert np.isnan(trial_type.p_machine(scores)).tolist() == [True] + [False] * (len(items) - 1)


@pytest.mark.django_db
def test_the_page_the_export_and_the_results_agree_on_what_is_right(trial_type):
    taught = {"name": "taught", "practice_trials": 2, "feedback": True}
    study = make_study(trial_type=trial_type.name, conditions=[taught], attention_checks=1)
    visitor = Visitor("/s/study/").start()
    while visitor.step:
        visitor.send(answer=right_response(trial_type, study, visitor))
        if visitor.step and visitor.step.startswith("feedback"):
            assert visitor.page.css_first(".verdict.right")
            visitor.send()
    assert "You got 4 of 4 right" in visitor.text
    assert "failed_checks" not in study.participants.get().flags

    exported = command("export", "study")
    rows = list(csv.DictReader(io.StringIO(exported.removeprefix("\ufeff"))))
    keys = {item.keys for item in shown_items(study).values()}
    assert all(tuple(row[name] for name in trial_type.article_columns) in keys for row in rows)
    assert [row["correct"] for row in rows] == ["1"] * 4
    results = json.loads(command("results", "study", "--json"))
    assert {row["accuracy"] for row in results["articles"]} == {1}

    import_responses(
        make_study(study.pool, "again", trial_type=trial_type.name, draft=True), as_file(exported.encode())
    )
    assert command("export", "again") == exported


@pytest.mark.django_db
def test_a_page_is_the_same_whoever_wrote_its_texts(trial_type):
    make_study(trial_type=trial_type.name, trials=8)
    visitor, frames = Visitor("/s/study/").start(), set()
    while visitor.step:
        frame = visitor.html
        for body in visitor.bodies:
            frame = frame.replace(body, "")
        frames.add(re.sub(r"\d+", "0", frame))
        visitor.send()
    assert len(frames) == 1


@pytest.mark.django_db(transaction=True)
def test_a_rehearsal_gives_a_report_with_a_detectors_row(trial_type, tmp_path):
    make_study(make_pool(), trial_type=trial_type.name)
    command("detect", "pool", "bow")
    command("rehearse", "study")
    command("report", "study-rehearsal", tmp_path / "report.html")
    assert trial_type.describe_task(4, "50%").replace("'", "&#x27;") in (tmp_path / "report.html").read_text()
    assert json.loads(command("results", "study-rehearsal", "--json"))["judges"][-1]["balanced_accuracy"] == 1


def test_no_other_module_names_a_trial_type():
    own_words = {*TRIAL_TYPES, "second_article", *(type(each).__module__ for each in TRIAL_TYPES.values())}
    naming = []
    for package in ("dashboard", "results", "experiments", "generation", "detectors", "whowrote"):
        for path in (ROOT / package).rglob("*.py"):
            if {"migrations", "trials"} & set(path.relative_to(ROOT).parts):
                continue
            for node in ast.walk(ast.parse(path.read_text())):
                if getattr(node, "module", None) in own_words or (
                    isinstance(node, ast.Constant) and node.value in own_words
                ):
                    naming.append(f"{path.relative_to(ROOT)}:{node.lineno}")
    assert naming == []
