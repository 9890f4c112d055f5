import json

import pytest

from experiments.assignment.places import withdraw
from experiments.design.versions import design_of
from experiments.models import Cell, Participant, Trial
from tests.experiments.answers.files import run_of, runs_of, send
from tests.making import command, make_study
from tests.visitors import Visitor
from whowrote.errors import Refusal

pytestmark = pytest.mark.django_db


def finishers():
    """Each one's number of answers. The results and the articles' counts of judgments must agree."""
    lengths = sorted(person.trials.count() for person in Participant.objects.counted())
    assert sum(Cell.objects.values_list("finished", flat=True)) == sum(lengths)
    assert json.loads(command("results", "study", "--json"))["participants"] == len(lengths)
    return lengths


@pytest.mark.parametrize("draft", [True, False])
def test_people_with_too_few_answers_are_unfinished_and_the_import_says_so(draft):
    message = send(make_study(draft=draft, trials=16), runs_of(16, 15, *[1] * 20))

    assert finishers() == [16]
    assert "21 participants with fewer than 16 answers: they are unfinished" in message


def test_a_draft_takes_the_length_of_the_files_runs():
    study = make_study(draft=True, trials=16)
    message = send(study, runs_of(10, 10, 10, 12, 3))

    assert finishers() == [10, 10, 10, 12]
    assert (design_of(study).quota.trials, design_of(study).block.trials) == (10, 10)
    assert "10 trials per person, not 16" in message


@pytest.mark.parametrize("long_runs", [[15, 15, 15], [12, 12, 12, 12], [14, 14, 15]])
def test_a_crowd_who_left_at_once_does_not_set_the_length(long_runs):
    study = make_study(draft=True, trials=16)
    send(study, runs_of(*long_runs, *[2] * 3, *[1] * 60))

    assert finishers() == long_runs
    assert design_of(study).block.trials == long_runs[0]


@pytest.mark.parametrize(("short", "trials", "finished"), [(8, 8, 21), (8, 15, 1), (1, 1, 21), (1, 15, 1)])
def test_an_unclear_length_is_refused_until_the_draft_says_it(short, trials, finished):
    study, rows = make_study(draft=True, trials=16), runs_of(15, *[short] * 20)
    with pytest.raises(Refusal, match=f"may have {short} answers.* or 15.*trials per person.*column status"):
        send(study, rows)

    study.refresh_from_db()
    study.design = study.design.with_block(trials=trials)
    study.save()
    send(study, rows)
    assert len(finishers()) == finished


def test_an_unclear_length_is_refused_until_the_file_has_a_status():
    study = make_study(draft=True, trials=16)
    with pytest.raises(Refusal, match="unclear who finished"):
        send(study, runs_of(15, 8, 8, 8))

    send(study, [row | {"status": "finished"} for row in runs_of(15, 8, 8, 8)])
    assert finishers() == [8, 8, 8, 15]


def test_an_open_study_keeps_its_length():
    send(make_study(trials=16), runs_of(10, 10))

    assert not Participant.objects.counted().exists()


def test_a_files_status_stands():
    rows = run_of("a", 4, status="unfinished") + run_of("b", 2, status="Finished") + run_of("c", 4, status="")
    message = send(make_study(draft=True), rows + run_of("d", 1, status=""))

    assert finishers() == [2, 4]
    assert "include 1 participant with fewer than 4 answers" in message


def test_importing_again_with_a_status_overrules_the_count():
    study = make_study(draft=True)
    send(study, runs_of(4, 3))
    send(study, [row | {"status": "finished"} for row in runs_of(4, 3)])

    assert finishers() == [3, 4]


def test_importing_again_finds_the_short_runs_among_stored_finishers():
    study = make_study(draft=True)
    send(study, runs_of(4, 1))
    Participant.objects.update(state="finished", state_inferred=False)
    send(study, runs_of(4, 1))

    assert finishers() == [4]


@pytest.mark.parametrize(
    "in_first_half",
    [
        lambda row: row["participant"] == "person0" or (row["participant"] == "person1" and row["position"] < 3),
        lambda row: row["position"] <= 4,
        lambda row: row["position"] > 4,
        lambda row: row["participant"] == "person3",
    ],
    ids=["cut through a person", "by block", "last block first", "a dropout first"],
)
def test_a_file_in_two_halves_is_the_whole_file(in_first_half):
    study, rows = make_study(draft=True, trials=8), runs_of(8, 8, 8, 5)
    send(study, [row for row in rows if in_first_half(row)])
    send(study, [row for row in rows if not in_first_half(row)])

    assert finishers() == [8, 8, 8]
    assert "Added 0 answers" in send(study, rows)
    assert Trial.objects.count() == len(rows)
    assert all(step == position for step, position in Trial.objects.values_list("step", "position"))


@pytest.mark.parametrize(
    "other", [run_of("a", 3, answer="machine"), run_of("a", 1, first=2, position=1), run_of("a", 2, first=2, age=50)]
)
def test_somebody_else_by_the_same_id_is_refused(other):
    study = make_study()
    send(study, run_of("a", 2, age=30))

    with pytest.raises(Refusal, match="the study has “a” already, with other answers"):
        send(study, other)


def test_an_older_export_does_not_bring_back_somebody_who_withdrew(tmp_path):
    make_study()
    Visitor("/s/study/").finish()
    (tmp_path / "answers.csv").write_text(command("export", "study"), newline="")
    withdraw(Participant.objects.get())

    assert "Left out 1 participant who withdrew" in command("import_responses", "study", tmp_path / "answers.csv")
    assert not Trial.objects.exists()
