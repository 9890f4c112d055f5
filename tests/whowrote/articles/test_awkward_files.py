"""A file is read right or refused, and all that is left out is named: by the command, the preview and the API."""

import json
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from tests.making import as_csv, command, make_pool
from tests.saving import LONG, workbook
from whowrote.articles.models import Article, Pool
from whowrote.errors import Refusal

pytestmark = [pytest.mark.django_db, pytest.mark.same_everywhere]

HUMAN = ["--source", "human"]
TWO_TABLES = workbook(
    english=[["id", "source", "body"], ["e", "human", "English."]],
    dansk=[["Udkast"], ["source", "tekst", "år"], ["human", "Dansk.", 2020]],
)


def sources():
    return Counter(Article.objects.values_list("source", flat=True))


def upload(researcher, content):
    pool = Pool.objects.create(name="pool")
    return researcher.post(f"/admin/pools/{pool.pk}/upload/", {"file": SimpleUploadedFile("a", content)}).url


@pytest.mark.parametrize(
    ("name", "options", "expected", "said"),
    [
        ("two-sheets.xlsx", [], {"human": 12, "gpt-4": 12}, "“batch 2” (4 rows)"),
        ("codebook.xlsx", [*HUMAN, "--column", "body=Brødtekst"], {"human": 10}, "Sheets left out: “Codebook”"),
        ("note-in-margin.xlsx", [*HUMAN, "--column", "body=Brødtekst"], {"human": 10}, "left out: “column_b”"),
        ("no-header.xlsx", [*HUMAN, "--column", "body=column_b"], {"human": 10}, "No row is a header"),
        ("source-is-outlet.xlsx", HUMAN, {"human": 10}, "Kept as attributes: “source”"),
        ("column-named-article.xlsx", HUMAN, {"human": 10}, "The header is row 1"),
        ("pandas-default.json", [], {"human": 4}, "UTF-8"),
        ("zero-one-and-origin.csv", ["--source", "0=human"], {"human": 12, "mistral7binstruct_v1": 12}, "prompt_name"),
        ("both-in-a-row.jsonl", [], {"human": 12, "gpt-3.5-turbo": 12}, "“source”"),
        ("label-and-model.csv", [], {"human": 1, "gpt-4": 1, "llama": 1}, "gpt-4 (1), llama (1)"),
        ("three-generators.csv", [], {"human": 1, "machine": 1, "gpt4": 1, "claude": 1}, "UTF-8"),
        ("lists.jsonl", [], {"human": 12, "chatgpt": 12}, "“question”"),
        ("far-cell.xlsx", [], {"human": 1}, "Sheets left out"),
    ],
)
def test_an_awkward_file_is_read_right(data, name, options, expected, said):
    summary = command("import_articles", "pool", data / "awkward" / name, *options)
    assert sources() == expected
    assert not Article.objects.filter(body__startswith='["').exists()
    assert said in summary


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("codebook.xlsx", HUMAN, "--column body=brødtekst"),
        ("no-header.xlsx", HUMAN, "--column body=column_b"),
        ("source-is-outlet.xlsx", [], "holds “BBC News”.*--source human"),
        ("truncated.csv", [], "Row 4, the last, .* cut off"),
        ("stray-quotes.csv", [], "Row 2 has a quotation mark"),
        ("one-stray-byte.csv", [], "Line 98 has a character that is not UTF-8"),
    ],
)
def test_an_awkward_file_is_refused_by_its_cause(data, name, options, cause):
    with pytest.raises(CommandError, match=cause):
        command("import_articles", "pool", data / "awkward" / name, *options)
    assert not Pool.objects.exists()


def test_outlets_never_become_generators_unasked():
    make_pool()
    rows = [{"text": f"From {outlet}.", "source": outlet} for outlet in ("BBC", "The Post")]
    for told in ({}, {"BBC": "human"}):
        with pytest.raises(Refusal, match="“The Post”"):
            make_pool(rows, sources=told)
    make_pool(rows, sources={"BBC": "human", "The Post": "post-bot"})
    assert sources()["post-bot"] == 1


@pytest.mark.parametrize("row", [{"source": "GPT-4o"}, {"source": "Llama-3-8B"}, {"model": "ours"}, {"label": "AI"}])
def test_a_file_of_one_generator_needs_no_answer(row):
    make_pool([{"text": "Text."} | row])
    assert sources() == dict.fromkeys(row.values(), 1)


@pytest.mark.parametrize(("declared", "written"), [("human", "gpt-4"), ("gpt-4", "human")])
def test_a_declared_source_does_not_turn_a_class_around(declared, written):
    with pytest.raises(Refusal, match=f"cannot all be {declared}"):
        make_pool([{"text": "Text.", "source": written}], all_from=declared)


@pytest.mark.parametrize("column", ["model", "generator", "source"])
@pytest.mark.parametrize(("labels", "told"), [(["human", "AI"], {}), (["0", "1"], {"0": "human"})])
def test_a_generator_column_names_the_machine_rows_only(column, labels, told):
    rows = [(labels[0], "gpt-4"), (labels[1], "gpt-4"), (labels[1], "ours")]
    make_pool([{"text": f"Text {n}.", "label": row[0], column: row[1]} for n, row in enumerate(rows)], sources=told)
    assert sources() == {"human": 1, "gpt-4": 1, "ours": 1}


def test_a_machine_text_is_never_filed_as_human():
    with pytest.raises(Refusal, match="Row 2: a machine text has “human” as its generator"):
        make_pool([{"human": "Mine.", "machine": "Its.", "model": "human"}])


@pytest.mark.parametrize("labels", [("human", "gpt-4"), ("0", "1")])
def test_machine_headlines_do_not_become_human_prompts(labels):
    with pytest.raises(Refusal, match="Choose the column that holds the text"):
        make_pool([{"title": f"By {label}", "label": label} for label in labels])


def test_a_column_per_generator_is_found_or_chosen(tmp_path):
    row = {"human": "By me.", "gpt4_text": "By it.", "gpt4_score": "0.9", "gpt4_prompt": "Write it", "ours": "By us."}
    (file := tmp_path / "a.csv").write_bytes(as_csv([row]))
    assert "attributes: “gpt4_score”, “gpt4_prompt”, “ours”" in command("import_articles", "found", file)
    command("import_articles", "chosen", file, "--generator-column", "ours=tuned")
    assert set(Article.objects.values_list("pool__name", "source", "body")) == {
        ("found", "human", "By me."),
        ("found", "gpt4", "By it."),
        ("chosen", "human", "By me."),
        ("chosen", "tuned", "By us."),
    }
    assert Pool.named("found").articles.values("story").distinct().count() == 1


@pytest.mark.parametrize(
    "file",
    [
        json.dumps({"text": ["One.", "Two."], "source": "human"}).encode(),
        json.dumps({"text": {"en": "One."}, "source": "human"}).encode(),
        as_csv([{"text": "['One.', 'Two.']", "source": "human"}]),
    ],
)
def test_a_list_is_never_stored_as_a_text(file):
    with pytest.raises(Refusal, match="“text” holds a list or an object"):
        make_pool(file)


@pytest.mark.parametrize(
    ("names", "cause"),
    [(("Human", "ChatGPT"), "cannot all be human"), (("train", "more"), "named for a source or a split")],
)
def test_what_the_names_of_sheets_say_is_not_passed_over(names, cause):
    with pytest.raises(Refusal, match=cause):
        make_pool(workbook(**{name: [["text"], [f"Of {name}."]] for name in names}), all_from="human")


def test_the_command_takes_a_sheet_and_a_header_row(tmp_path):
    (file := tmp_path / "a.xlsx").write_bytes(TWO_TABLES)
    summary = command("import_articles", "pool", file, "--sheet", "dansk", "--header-row", "2")
    assert Article.objects.get().body == "Dansk."
    assert all(part in summary for part in ("“dansk”", "row 2", "“Udkast”", "Sheets left out: “english”", "“år”"))


def test_the_api_takes_a_sheet(researcher):
    address = f"/api/pools/{Pool.objects.create(name='pool').pk}/import_articles/"
    refused = researcher.post(address, {"file": SimpleUploadedFile("a", TWO_TABLES)})
    assert "could each be the table" in refused.json()["detail"]
    taken = researcher.post(address, {"file": SimpleUploadedFile("a", TWO_TABLES), "sheet": ["dansk"]})
    assert "Sheets left out: “english”" in taken.json()["message"]
    assert Article.objects.get().body == "Dansk."


def test_the_preview_asks_for_the_sheet_and_imports_only_what_it_has_shown(researcher):
    preview = upload(researcher, TWO_TABLES)
    assert "could each be the table" in researcher.get(preview).text

    english = researcher.post(preview, {"sheet": "english"}).context["reading_form"].state()
    page = researcher.post(preview, {"sheet": "dansk", "body": "body", "shown_reading": english, "import": ""})
    assert "Sheets left out: “english”" in page.text
    assert not Article.objects.exists()

    researcher.post(preview, {"sheet": "dansk", "shown_reading": page.context["reading_form"].state(), "import": ""})
    assert Article.objects.get().body == "Dansk."


def test_the_preview_does_not_take_an_unanswered_question_for_an_answer(researcher):
    preview = upload(researcher, as_csv([{"title": "T", "source": "BBC", "prose": LONG * 2}]))
    shown = researcher.get(preview).context["form"].data
    assert "Choose the column that holds the text" in researcher.post(preview, shown | {"import": ""}).text

    shown = researcher.post(preview, shown | {"body": "prose"}).context["form"].data
    assert "holds “BBC”" in researcher.post(preview, shown | {"import": ""}).text
    assert not Article.objects.exists()

    researcher.post(preview, shown | {"label BBC": "human", "import": ""})
    assert sources() == {"human": 1}
