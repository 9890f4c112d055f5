"""What an import keeps beside the words: layout, attributes, the boundary and the pool's kind."""

import csv
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from tests.making import article_rows, as_csv, command, make_pool
from tests.saving import workbook
from whowrote.articles.further_columns import MOST_ATTRIBUTES
from whowrote.articles.models import TEXT_LENGTH, Article, Pool, digest_of
from whowrote.errors import Refusal

pytestmark = pytest.mark.django_db

TEXTS = [
    "    An indented line,\nand one that is not.  \n\n\n\u00a0 A new stanza.",
    "\tdef double(self, n):\n\t\treturn 2 * n",
    "- Who is there?\n- Me.",
]


def attributes():
    return dict(Article.objects.values_list("key", "attributes"))


def as_json(rows):
    return json.dumps(rows).encode()


def as_workbook(rows):
    return workbook(sheet=[list(rows[0]), *(list(row.values()) for row in rows)])


@pytest.mark.parametrize("save", [as_csv, as_json, as_workbook])
@pytest.mark.parametrize("text", TEXTS)
def test_only_blank_lines_in_front_and_white_space_behind_are_lost(save, text):
    make_pool(save([{"text": f" \n\n{text} \n", "source": " human "}]))
    article = Article.objects.get()
    assert (article.original, article.body) == (text, text)
    assert article.key == digest_of("", "human", text.strip())[:16]


def test_a_text_that_was_stored_without_its_indentation_is_there_already():
    make_pool([{"id": 1, "text": TEXTS[0].strip(), "source": "human"}])
    make_pool([{"id": 1, "text": TEXTS[0], "source": "human"}])
    assert Article.objects.count() == 1


@pytest.mark.parametrize(
    ("path", "options", "column", "names"),
    [
        ("kinds/poems.csv", ["--kind", "verse", "--source", "human"], "body", {"poet", "form"}),
        ("kinds/reviews.csv", ["--kind", "short"], "text", {"rating", "parent_asin", "helpful_vote"}),
        ("essays/articles.csv", [], "body", {"writer"}),
    ],
)
def test_the_reference_texts_come_whole_with_their_attributes(data, path, options, column, names):
    command("import_articles", "pool", data / path, *options)
    with open(data / path, encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert Article.objects.count() == len(rows)
    for article in Article.objects.all():
        assert article.original.strip() == rows[article.key][column].strip()
        assert article.attributes == {name: rows[article.key][name] for name in names if rows[article.key][name]}


def test_a_new_pool_has_the_kind_that_is_named_and_keeps_it(tmp_path, researcher):
    (file := tmp_path / "a.csv").write_bytes(as_csv(article_rows(1)))
    command("import_articles", "plain", file)
    command("import_articles", "poems", file, "--kind", "verse")
    command("import_articles", "poems", file)
    assert dict(Pool.objects.values_list("name", "kind")) == {"plain": "prose", "poems": "verse"}

    with pytest.raises(CommandError, match="poems is of the kind “verse”"):
        command("import_articles", "poems", file, "--kind", "code")
    sent = {"file": SimpleUploadedFile("a", file.read_bytes()), "kind": "code"}
    assert "of the kind “verse”" in researcher.post(f"/api/pools/{Pool.named('poems').pk}/import_articles/", sent).text


HUMAN = {"id": "h", "source": "human", "story": "s", "text": "Mine.", "Genre": "ode", "writer": "Ann"}
MACHINE = {"id": "m", "source": "gpt4", "story": "s", "text": "Its.", "Genre": "", "writer": "bot"}


@pytest.mark.parametrize("files", [[[MACHINE, HUMAN]], [[HUMAN], [MACHINE]], [[MACHINE], [HUMAN]]])
def test_a_machine_version_inherits_the_attributes_that_it_lacks(files):
    for rows in files:
        make_pool(rows)
    assert attributes() == {"h": {"genre": "ode", "writer": "Ann"}, "m": {"genre": "ode", "writer": "bot"}}


def test_a_version_that_is_recognised_by_its_words_inherits_too():
    humans = [{"text": row["body"], "source": "human", "topic": row["id"]} for row in article_rows(12, ())]
    make_pool(humans)
    make_pool([{"id": "m", "text": humans[3]["text"] + " And more.", "source": "gpt4"}])
    assert attributes()["m"] == {"topic": humans[3]["topic"]}


def test_importing_again_adds_attributes_and_changes_none(tmp_path):
    make_pool([HUMAN, MACHINE], ignored=["genre"])
    (file := tmp_path / "a.csv").write_bytes(as_csv([HUMAN | {"writer": "Bo"}]))
    summary = command("import_articles", "pool", file)
    assert attributes() == {"h": {"genre": "ode", "writer": "Ann"}, "m": {"genre": "ode", "writer": "bot"}}
    assert "2 articles in the pool get attributes" in summary
    assert "1 keep the value" in summary


def test_columns_past_the_limits_are_named_as_left_out(tmp_path):
    further = {"html": "x" * (TEXT_LENGTH + 1)} | {f"c{n}": n for n in range(MOST_ATTRIBUTES + 1)}
    (file := tmp_path / "a.csv").write_bytes(as_csv([{"Unnamed: 0": 0, "text": "Mine.", "source": "human"} | further]))
    assert "Columns left out: “unnamed:_0”, “html”, “c100”." in command("import_articles", "pool", file)
    assert len(Article.objects.get().attributes) == MOST_ATTRIBUTES


@pytest.mark.parametrize("options", [[], ["--all"], ["--originals"]])
def test_an_export_imports_as_it_was(tmp_path, options):
    rows = [
        {"id": "h", "text": TEXTS[1], "source": "human", "boundary": ""},
        {"id": "m", "text": TEXTS[0], "source": "ours", "boundary": 21},
    ]
    pool = make_pool(rows)
    own = {"source": "BBC", "label": "1", "title": "Dr", "text": "=1+1", "human": "no", "model": "T", "year": "-40"}
    pool.articles.update(attributes=own)
    command("export_articles", "pool", *options, "--output", tmp_path / "out.csv")
    command("import_articles", "copy", tmp_path / "out.csv")

    fields = ("key", "source", "story", "headline", "original", "attributes", "left_out")
    assert list(Pool.named("copy").articles.values(*fields)) == list(pool.articles.values(*fields))
    assert command("export_articles", "copy", *options) == command("export_articles", "pool", *options)


def test_the_preview_shows_attributes_and_can_leave_one_out(researcher):
    pool = Pool.objects.create(name="pool")
    file = SimpleUploadedFile("a.csv", as_csv([HUMAN | {"Genre": "<b>ode"}]))
    preview = researcher.post(f"/admin/pools/{pool.pk}/upload/", {"file": file}).url
    assert "&lt;b&gt;ode" in researcher.get(preview).text
    researcher.post(preview, {"ignored": ["genre"], "import": ""})
    assert attributes() == {"h": {"writer": "Ann"}}


@pytest.mark.parametrize("save", [as_csv, as_json])
@pytest.mark.parametrize(
    ("human", "machine", "kept"),
    [
        ("Mine 😀.", " Its.", "Mine 😀."),
        ("- Mine.", " Its.", "- Mine."),
        ("\n \n  Mine,\r\nall mine.", "\r\nIts.\n", "  Mine,\nall mine."),
        ("\n", "Its.", ""),
        ("All mine. \n", "", "All mine."),
    ],
)
def test_the_boundary_stays_between_the_same_characters(save, human, machine, kept):
    make_pool(save([{"text": human + machine, "source": "gpt4", "boundary": float(len(human))}]))
    article = Article.objects.get()
    assert (article.original[: article.original_boundary], article.original_boundary) == (kept, len(kept))
    assert article.attributes == {}


@pytest.mark.parametrize(
    ("source", "boundary", "cause"),
    [
        ("gpt4", "-1", "not a whole number"),
        ("gpt4", "2.5", "not a whole number"),
        ("gpt4", "6", "beyond the text, which has 5"),
        ("human", "2", "called human, but its boundary"),
    ],
)
def test_a_boundary_that_cannot_be_is_refused(source, boundary, cause):
    with pytest.raises(Refusal, match=f"Row 2: .*{cause}"):
        make_pool([{"text": "Text.", "source": source, "boundary": boundary}])
