import pytest

from experiments.models import Participant, Trial
from experiments.panels.panel_ids import purge_panel_ids
from tests.experiments.answers.files import run_of, send
from tests.experiments.answers.test_columns import with_column
from tests.making import make_study
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db
PROLIFIC_ID = "5f3c0a1b2c3d4e5f6a7b8c9d"
COMMENT = f"My id is {PROLIFIC_ID}, mail ann@example.org."


@pytest.mark.parametrize(
    ("column", "value"),
    [
        *[(name, "44710") for name in ("Your Prolific ID", "PROLIFIC_PID_1", "Enter your MTurk ID", "sona_id_number")],
        *[(name, "44710") for name in ("Participant Public ID", "Q1_ProlificID", "ID on Prolific", "student_number")],
        *[(name, "44710") for name in ("ip_masked", "What is your name?", "Q3 phone number")],
        *[("q12", value) for value in (PROLIFIC_ID.upper(), "A3KLMNOPQRST0", "Ann Berg <ann@example.org>")],
    ],
)
def test_a_column_is_known_by_the_words_in_its_name_or_by_its_values(column, value):
    ordinary = {
        "stimulus_id": "s417",
        "model_name": "gpt2",
        "personal_id_card": "lost",
        "number_of_prolific_studies": "250",
        "did_you_enter_your_prolific_id": "yes",
        "ip_law_knowledge": "4",
        "pid7": "3",
        "lat_1": "830",
        "mood": "ANTHROPOMORPHIC",
    }
    message = send(make_study(draft=True), run_of("a", **{column: value}, **ordinary))

    assert Participant.objects.get().background == ordinary
    assert "Left out, because they can identify people" in message


def test_a_mistyped_id_goes_with_its_column():
    send(make_study(draft=True), with_column("q12", ["A3KLMNOPQRST0", "A3KLMNOPQRST1", "a3klmnop"]))

    assert [trial.details for trial in Trial.objects.all()] == [{}] * 3


@pytest.mark.parametrize("questions", [[], [{"name": "why", "page": "trial", "kind": "text", "label": "Why?"}]])
def test_a_stray_address_costs_only_itself(questions):
    answers = ["Too smooth", "It cites section 3.1.2.4 of the law", "192.0.2.7", "At 12:30:45"]
    message = send(make_study(draft=True, questions=questions), with_column("why", answers))

    stored = [trial.details.get("why") for trial in Trial.objects.order_by("step")]
    assert stored == ["Too smooth", "It cites section [removed] of the law", None, "At 12:30:45"]
    assert "an IP address from why in rows 3, 4." in message


def test_ids_and_addresses_are_cut_out_of_free_text_which_is_named():
    message = send(make_study(draft=True), run_of("a", comment=COMMENT))

    assert Participant.objects.get().background == {"comment": "My id is [removed], mail [removed]."}
    assert "free text, which may still name somebody: comment." in message


def test_erasing_reaches_what_an_earlier_import_stored():
    study = make_study(draft=True)
    send(study, run_of("a", your_prolific_id="no", q12="x", comment="x", why="x"))
    stored = {"your_prolific_id": "abc123", "q12": PROLIFIC_ID.upper(), "comment": COMMENT, "why": "Too smooth"}
    Participant.objects.update(background=stored)
    purge_panel_ids(study)

    assert Participant.objects.get().background == {
        "comment": "My id is [removed], mail [removed].",
        "why": "Too smooth",
    }


def test_erasing_cuts_a_panel_id_out_of_what_somebody_typed():
    study = make_study(questions=[{"name": "remark", "kind": "text", "label": "?"}])
    Visitor("/s/study/").finish(remark=COMMENT)

    assert (purge_panel_ids(study), purge_panel_ids(study)) == (1, 0)
    assert Participant.objects.get().background["remark"] == "My id is [removed], mail ann@example.org."
