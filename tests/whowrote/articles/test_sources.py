import pytest

from tests.making import command, make_pool
from whowrote.articles.models import Pool
from whowrote.errors import Refusal

pytestmark = pytest.mark.django_db


def rows_from(*sources, column="source"):
    return [{column: source, "text": f"A text from {source}."} for source in sources]


def sources_of(pool):
    return list(pool.articles.order_by("id").values_list("source", flat=True))


def test_an_outlet_beside_a_model_is_asked_about_though_a_row_says_human():
    rows = rows_from("human", "BBC News", "gpt-4", "bot")
    with pytest.raises(Refusal, match=r"holds “BBC News”\. Say which"):
        make_pool(rows)

    assert sources_of(make_pool(rows, sources={"BBC News": "human"})) == ["human", "human", "gpt-4", "bot"]


@pytest.mark.parametrize(
    ("column", "sources"), [("source", ["human", "bot", "ours"]), ("model", ["human", "ours", "gpt-4"])]
)
def test_generators_of_ones_own_need_no_question(column, sources):
    assert sources_of(make_pool(rows_from(*sources, column=column))) == sources


def test_an_export_with_such_a_generator_imports_unasked(tmp_path):
    make_pool(rows_from("human", "ours", "gpt-4"), sources={"ours": "ours"})
    command("export_articles", "pool", "--output", tmp_path / "articles.csv")
    command("import_articles", "again", tmp_path / "articles.csv")

    assert sources_of(Pool.named("again")) == ["human", "ours", "gpt-4"]
