import csv
import io
import json

import pytest

from tests.making import article_rows, command, make_pool
from whowrote.articles.models import Pool

pytestmark = pytest.mark.django_db(transaction=True)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.fixture
def prepared():
    rows = article_rows(6, words=300)
    rows[0]["body"] = "Too short, with æ and “quotes”."
    pool = make_pool(rows)
    command("prepare", "pool")
    return pool, {row["id"]: row["body"] for row in rows}


def test_a_prepared_pool_gives_its_originals_back_in_the_admin_the_api_and_the_command(prepared, researcher):
    pool, bodies = prepared
    assert "articles.csv?originals" in researcher.get(pool.get_absolute_url()).text
    files = [
        researcher.get(f"/admin/pools/{pool.pk}/articles.csv?originals").getvalue().decode(),
        researcher.get(f"/api/pools/{pool.pk}/export_articles/?originals=true").getvalue().decode(),
        command("export_articles", "pool", "--originals"),
    ]
    for file in files:
        assert {row["id"]: row["body"] for row in rows_of(file)} == bodies


def test_articles_that_are_left_out_download_with_their_reason(prepared, researcher):
    pool, _ = prepared
    rows = rows_of(researcher.get(f"/admin/pools/{pool.pk}/articles.csv?all").getvalue().decode())
    assert [row["left_out"] for row in rows] == ["outside the word range", "its story lost the other class", *[""] * 10]
    assert len(rows_of(command("export_articles", "pool"))) == 10


def test_the_originals_import_as_the_same_pool(prepared, tmp_path):
    command("export_articles", "pool", "--originals", "--output", tmp_path / "originals.csv")
    command("import_articles", "again", tmp_path / "originals.csv", "--kind", "news")
    command("prepare", "again")
    assert command("export_articles", "again") == command("export_articles", "pool")
    assert Pool.named("again").articles.count() == 12


@pytest.mark.parametrize(("option", "kept_out"), [("--originals", 2), ("--all", 4)])
def test_a_new_recipe_decides_anew_about_the_originals_only(prepared, tmp_path, option, kept_out):
    pool, _ = prepared
    pool.articles.filter(key="test0-4-human").update(left_out="by hand")
    pool.articles.filter(key="test0-4-bot").update(left_out="generation failed")
    command("export_articles", "pool", option, "--output", tmp_path / "articles.csv")
    command("import_articles", "again", tmp_path / "articles.csv")
    command("prepare", "again", "--min-words", 0, "--max-words", 0)

    assert Pool.named("again").articles.exclude(left_out="").count() == kept_out


def test_a_command_writes_to_a_file_what_it_would_print(prepared, tmp_path):
    file = tmp_path / "out"
    assert command("export_articles", "pool", "--all", "--output", file) == f"Wrote {file}.\n"
    assert file.read_bytes() == command("export_articles", "pool", "--all").encode()
    command("results", "--pool", "pool", "--json", "-o", file)
    assert json.loads(file.read_text())["pool"] == "pool"
