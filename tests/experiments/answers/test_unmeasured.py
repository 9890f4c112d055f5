import pytest

from experiments.answers.importing import import_responses
from experiments.models import Trial
from tests.making import as_file, make_study
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db
ARTICLES = ["test0-0-human", "test0-1-bot", "test0-2-human", "test0-3-bot"]


def signals():
    return set(Trial.objects.values_list("copied", "left_tab", "translated"))


def test_a_file_without_positions_or_flags_gives_none():
    study = make_study(draft=True)
    import_responses(study, as_file([{"participant": "a", "article": key, "answer": "human"} for key in ARTICLES]))

    assert signals() == {(None, None, None)}
    assert not study.participants.get().order_known


def test_a_files_own_positions_and_flags_are_kept():
    study = make_study(draft=True)
    rows = [
        {"participant": "a", "article": key, "answer": "human", "position": position, "copied": 0, "left_tab": 1}
        for key, position in zip(ARTICLES, [7, 0, 3, 12], strict=True)
    ]
    import_responses(study, as_file(rows))

    assert list(Trial.objects.order_by("step").values_list("position", flat=True)) == [0, 3, 7, 12]
    assert signals() == {(False, True, None)}
    assert study.participants.get().order_known


@pytest.mark.parametrize(("sent", "stored"), [({}, None), ({"page_ms": "9000"}, False)])
def test_flags_are_measured_only_where_the_script_ran(sent, stored):
    make_study()
    Visitor("/s/study/").finish(**sent)

    assert signals() == {(stored, stored, stored)}


def test_flags_with_gaps_are_read_as_pandas_writes_them():
    cells = {"answer": "human", "copied": "1.0", "left_tab": "0.0", "translated": "NaN"}
    import_responses(make_study(), as_file([{"participant": "a", "article": ARTICLES[0]} | cells]))

    assert signals() == {(True, False, None)}
