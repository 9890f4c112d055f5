import json
from dataclasses import replace

import pytest
import yaml
from django.core.management import CommandError

from experiments.design.versions import design_of
from experiments.models import Study, Version
from experiments.studies import new_design
from tests.making import command, make_pool, make_study
from tests.visitors import Visitor
from whowrote.articles.models import digest_of
from whowrote.errors import Refusal
from whowrote.options import as_plain

pytestmark = pytest.mark.django_db

RICH = {
    "language": "da",
    "seed": 7,
    "blocks": [{"trials": 4, "judgments": 2, "trial_type": "pair", "attention_checks": 1}],
    "conditions": [{"name": "plain"}, {"name": "taught", "practice_trials": 2, "feedback": True}],
    "questions": [{"name": "sure", "label": "Sikker?", "page": "trial", "options": ["yes", "no", "1.0"]}],
    "texts": {"consent": "Første linje.\n\n  - og: en anden # her"},
    "exclusions": {"exclude_for": ["speeding"]},
    "analysis": {"include": "finished", "term": ["condition"]},
}


def create(client, **body):
    return client.post("/api/studies/", {"slug": "study", "pool": make_pool().pk} | body, "application/json")


def test_a_design_goes_through_the_api_and_a_file_unchanged(researcher, tmp_path):
    created = create(researcher, design=RICH).json()
    assert (created["trials"], created["trial_type"], created["exclude_for"]) == (4, "pair", ["speeding"])
    assert created["design"]["texts"]["title"] == "Hvem skrev det?"
    opened = researcher.post(f"/api/studies/{created['id']}/open/", {}, "application/json").json()

    command("export_design", "study", "--output", tmp_path / "design.yaml")
    written = (tmp_path / "design.yaml").read_text()
    assert yaml.safe_load(written) == created["design"]
    assert written == researcher.get(f"/admin/studies/{created['id']}/design.yaml").getvalue().decode()
    assert opened["design_hash"] in command(
        "create_study", "again", "--pool", "pool", "--design", tmp_path / "design.yaml", "--open"
    )


def test_what_the_api_gives_can_be_sent_back(researcher):
    first = create(researcher, trials=6, conditions=[{"name": "a"}, {"name": "b", "feedback": True}]).json()
    second = researcher.post("/api/studies/", first | {"slug": "second"}, "application/json").json()
    assert second["design"] == first["design"]
    assert [condition["feedback"] for condition in second["conditions"]] == [False, True]


@pytest.mark.parametrize(
    "body",
    [
        {"trails": 4},
        {"texts": {"title": "Mine"}},
        {"conditions": [{"name": "a", "feedbak": True}]},
        {"design": {"blocks": [{"trails": 4}]}},
        {"design": {"texts": {"titel": "Mine"}}},
    ],
)
def test_the_api_refuses_an_unknown_key_at_any_depth(researcher, body):
    response = create(researcher, **body)
    assert (response.status_code, Study.objects.count()) == (400, 0)
    assert "There is no such key" in response.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("blocks:\n- trails: 4", "no setting “blocks.0.trails”"),
        ("trials: 4", "no setting “trials”"),
        ("blocks: [{}, {name: second}]", "one block"),
        ("blocks: []", "one block"),
        ("blocks: [{trial_type: triple}]", "no trial type “triple”"),
        ("blocks: [{trials: 500}]", "at most 200"),
        ("language: xx", "cannot be in “xx”"),
        ("conditions: [{name: a}, {name: a}]", "name of its own"),
        ("questions: [{name: answer, label: Why, kind: text}]", "column of this name"),
        ("questions: [{name: pet, label: Pet, options: [Yes, No]}]", "questions.0.options.0 is not valid"),
        ("analysis: {term: [height]}", "“height” is not a term"),
        ('texts: {title: "a\\0b"}', "NUL"),
        ("- a list", "is not a design"),
        ("blocks: [", "not valid YAML"),
    ],
)
def test_a_faulty_design_file_is_refused_with_the_cause(tmp_path, text, cause):
    make_pool()
    (tmp_path / "design.yaml").write_text(text)
    with pytest.raises(CommandError, match=cause):
        command("create_study", "study", "--pool", "pool", "--design", tmp_path / "design.yaml")
    assert not Study.objects.exists()


def test_a_plan_can_name_one_of_the_usual_questions():
    assert new_design(make_pool(), {"analysis": {"term": ["gender"]}}).analysis.term == ("gender",)
    with pytest.raises(Refusal, match="not a term"):
        new_design(make_pool(), {"analysis": {"term": ["gender"]}, "questions": []})


def test_each_participant_keeps_their_version_and_a_newcomer_gets_the_latest():
    study = make_study()
    early = Visitor("/s/study/").start()
    first = design_of(study)
    plain = as_plain(replace(first, texts=replace(first.texts, question="Mended: who wrote it?")))
    document = json.dumps(plain)
    Version.objects.create(study=study, number=2, stored_design=plain, document=document, hash=digest_of(document))

    late = Visitor("/s/study/").start()
    assert ("Mended" in early.get(early.path).text, "Mended" in late.text) == (False, True)
    early.finish(), late.finish()
    assert list(study.participants.order_by("pk").values_list("version__number", "state")) == [
        (1, "finished"),
        (2, "finished"),
    ]
    assert json.loads(command("results", "study", "--json"))["participants"] == 2
