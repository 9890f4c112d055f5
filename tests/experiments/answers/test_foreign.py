import pytest

from tests.experiments.answers.files import run_of, send
from tests.making import make_study
from whowrote.errors import Refusal

pytestmark = pytest.mark.django_db


def problems_with(study, rows):
    with pytest.raises(Refusal) as refusal:
        send(study, rows)
    return str(refusal.value).splitlines()[1:]


@pytest.mark.parametrize("draft", [True, False])
@pytest.mark.parametrize("column", ["status", "device", "position", "copied", "confidence", "answer", "article"])
def test_a_column_of_foreign_values_gets_one_message_with_a_remedy(column, draft):
    rows = run_of("a", **{column: "APPROVED"}) + run_of("b", **{column: "RETURNED"})
    (problem,) = problems_with(make_study(draft=draft), rows)

    assert f"The column “{column}” holds “APPROVED”, “RETURNED”, but each value must be" in problem
    assert "Replace its values" in problem


def test_all_foreign_columns_are_named_at_once_and_the_remedy_works():
    study = make_study(draft=True)
    status, device = problems_with(study, run_of("a", Status="IP Address", device="iPhone"))

    assert "rename it, say to other_status" in status
    assert "phone or tablet or desktop" in device
    assert "Added 4 answers" in send(study, run_of("a", other_status="IP Address", device="phone"))
