import pytest

from experiments.models import Participant
from tests.making import make_study
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db
INCOME = {"name": "income", "kind": "number", "label": "Income?"}


def type_income(language, typed):
    make_study(questions=[INCOME], language=language)
    return Visitor("/s/study/").send().send(income=typed)


@pytest.mark.parametrize(
    ("language", "typed", "stored"),
    [
        ("en", "12,000", 12_000),
        ("en", "1.234", 1.234),
        ("en", "1,5", 1.5),
        ("da", "12.000", 12_000),
        ("da", "1.234,5", 1234.5),
        ("da", "1,234", 1.234),
        ("ru", "12 000", 12_000),
    ],
)
def test_a_number_is_read_as_the_language_writes_it(language, typed, stored):
    type_income(language, typed)

    assert Participant.objects.get().background["income"] == stored


@pytest.mark.parametrize(
    ("language", "typed", "question"),
    [
        ("en", "12.000", "Do you mean 12000 or 12?"),
        ("da", "1,500", "Mener du 1500 eller 1,5?"),
        ("ru", "1.234", "Вы имеете в виду 1234 или 1,234?"),
    ],
)
def test_another_languages_thousands_are_asked_about(language, typed, question):
    visitor = type_income(language, typed)

    assert question in visitor.text
    assert visitor.page.css_first("input[name=income]").attributes["value"] == typed
    assert Participant.objects.get().background == {}
