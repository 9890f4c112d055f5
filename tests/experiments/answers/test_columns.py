import json

import pytest

from experiments.design.versions import design_of
from experiments.models import Participant, Trial
from experiments.studies import copy_study
from tests.experiments.answers.files import run_of, send
from tests.making import as_csv, change_questions, command, make_study
from whowrote.errors import Refusal

pytestmark = pytest.mark.django_db


def draft_without_confidence():
    study = make_study(draft=True)
    change_questions(study, confidence=None)
    return study


def with_column(name, values):
    return [row | {name: value} for row, value in zip(run_of("a", len(values)), values, strict=True)]


def assert_valid(study):
    copy_study(study, "copy").design.check()
    return json.loads(command("results", "study", "--json"))


@pytest.mark.parametrize("values", [["high", "low", "low"], ["high"] * 3, ["yes", "no"], ["0", "50"], ["0.5", "1"]])
def test_a_confidence_that_is_no_scale_is_kept_under_another_name(values):
    study = draft_without_confidence()
    message = send(study, with_column("confidence", values))

    assert assert_valid(study)["confidence"] == []
    assert "The results do not use the column confidence" in message
    full = command("export", "study", "--full")
    assert "imported_confidence" in full
    assert all(f",{value}," in full for value in values)


def test_a_confidence_from_one_upwards_becomes_a_scale():
    study = draft_without_confidence()
    send(study, with_column("confidence", ["2", "7.0", "NA", "2"]))

    assert [row["confidence"] for row in assert_valid(study)["confidence"]] == [2, 7]
    assert design_of(study).confidence_points == 7


@pytest.mark.parametrize(
    "name", ["step", "Touch", "2nd try", "How old?", "answer?", "?", "køn", "возраст", "why " * 30]
)
def test_any_column_becomes_a_valid_question_which_a_later_file_finds(name):
    study = make_study(draft=True)
    send(study, with_column(name, ["Yes", "yes", "no", "No"]))
    send(study, run_of("b", **{name: "no"}))

    assert_valid(study)
    assert [len(details) for details in Trial.objects.values_list("details", flat=True)] == [1] * 8


def test_every_column_that_is_not_taken_is_named():
    message = send(make_study(), run_of("a", mood="fine", panel_id="x", source="bot", flags="speeding bored"))

    assert "left out: “mood”, “panel_id”, “source”" in message
    assert "flags left out: bored" in message


def test_the_command_and_the_form_can_say_how_to_read_the_file(researcher, tmp_path):
    study = make_study(draft=True)
    path = tmp_path / "answers.csv"
    path.write_bytes(b"Wave 1\n" + as_csv(run_of("a", word="да")).decode("utf-8-sig").encode("cp1251"))
    message = command("import_responses", "study", path, "--encoding", "windows-1251", "--header-row", 2)

    assert "1251" in message
    assert "row 2" in message
    assert Participant.objects.get().background == {"word": "да"}
    with path.open("rb") as file:
        page = researcher.post(f"/admin/studies/{study.pk}/import/", {"file": file, "encoding": "cp1251"}, follow=True)
    assert "1 participant was there already" in page.text


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        (["12,000", "850"], {12_000, 850}),
        (["12.000", "120.500"], {12_000, 120_500}),
        (["850.000", "1200.000"], {850, 1200}),
    ],
)
def test_times_with_grouped_thousands_are_whole(cells, times):
    send(make_study(), with_column("page_ms", cells))

    assert set(Trial.objects.values_list("page_ms", flat=True)) == times


def test_a_number_is_read_like_the_rest_of_its_column_or_refused():
    study = make_study(questions=[{"name": "guess", "page": "trial", "kind": "number", "label": "How many?"}])

    with pytest.raises(Refusal, match="Row 2: guess has “12,000”, which may be 12000 or 12"):
        send(study, with_column("guess", ["12,000", "7"]))
    send(study, with_column("guess", ["12,000", "7.5"]))
    assert [trial.details["guess"] for trial in Trial.objects.order_by("step")] == [12_000, 7.5]


def test_export_and_import_give_the_same_values(tmp_path):
    guess = {"name": "guess", "kind": "number", "label": "How many?", "identifying": False}
    study = make_study(draft=True, questions=[guess])
    copy_study(study, "again")
    send(study, run_of("a", position="", copied="", guess="1.2340") + run_of("b", first=3, copied=0, guess=""))
    first = command("export", "study", "--all")
    (tmp_path / "answers.csv").write_text(first, newline="")
    command("import_responses", "again", tmp_path / "answers.csv")

    assert ",1.234," in first
    assert command("export", "again", "--all") == first
