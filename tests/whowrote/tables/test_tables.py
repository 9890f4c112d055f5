import csv
import io
import json
import tracemalloc
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.saving import LONG, saved, workbook
from whowrote.errors import Refusal
from whowrote.tables import limits
from whowrote.tables.numbers import read_small_number
from whowrote.tables.reader import File, Reading, read_table
from whowrote.tables.writer import csv_chunks

pytestmark = pytest.mark.same_everywhere

ALIASES = {"id": [], "body": ["text"], "source": ["label"]}
DANISH = 'Rødgrød med fløde på Ærø, sagde hun; "så går vi" i år. Søren købte æbler og blåbær til børnene.'
RUSSIAN = "Учёные установили, что шмели находят кратчайший путь между цветками; работа опубликована в журнале."


def rows_of(data):
    return [row.cells for row in read_table(File("file", data), ALIASES).rows]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(DANISH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman")] + [(RUSSIAN, "cp1251")],
)
def test_separators_and_encodings_read_alike(separator, text, encoding):
    data = saved([["id", "body"], ["1", text], ["2", text]], separator, encoding)
    assert rows_of(data) == [{"id": "1", "body": text}, {"id": "2", "body": text}]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_title_empty_rows_letter_case_and_a_repeated_header_are_passed_over(ending):
    grid = [
        ["Our articles; 2026"],
        [],
        [" ID", "Body ", ""],
        [],
        ["1", "a\r\nb", ""],
        ["", "", ""],
        ["ID", "Body", ""],
        ["2", "c"],
    ]
    table = read_table(File("file", saved(grid, ending=ending)), ALIASES)
    assert table.rows == [(5, {"id": "1", "body": "a\nb"}), (8, {"id": "2", "body": "c"})]


def test_excel_and_json_read_like_csv():
    expected = [{"id": "7", "body": DANISH}]
    assert rows_of(workbook(notes=[["Read me"]], data=[["Title"], ["id", "body"], [7, DANISH]])) == expected
    assert rows_of(json.dumps({"ID": 7, "body": DANISH}).encode() + b"\n\n") == expected
    assert rows_of(json.dumps([{"id": 7, "body": DANISH}], indent=1).encode()) == expected


def test_a_character_far_into_a_file_is_read_right():
    assert rows_of(saved([["body"], *[["plain text " * 20]] * 2000, ["Ærø"]]))[-1] == {"body": "Ærø"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no rows"),
        (b"id,body\n", "no rows"),
        (b"id,body,Body\n1,a,b\n", "“body” appears more than once"),
        (b"id,body\n1,one, two\n", "Row 2 has 3 cells but the header has 2"),
        (b'id,body\n1,fine\n2,"open\n3,swallowed\n', "Row 3 has a quotation mark"),
        (b'{"id": 1}\n{"id": \n', "Line 2 is not valid JSON"),
        (b'body\tlabel\n"Open\thuman\nshut"\tbot\n', "Row 2 has a quotation mark"),
        (b"PK\x03\x04 cut short", "not a readable workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (workbook(a=[["body"], ["x"]], b=[["text"], ["y"]]), "sheets “a” .*“b” .* could each be the table"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_by_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        rows_of(data)


def test_input_past_a_limit_is_refused(monkeypatch):
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet.xml", bytes(2**21))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    for data, cause in [
        (bomb.getvalue(), "unpacks to"),
        (b"x" * 2**21, "larger than"),
        (b"body\n" + b"x\n" * 99, "50 rows"),
    ]:
        with pytest.raises(Refusal, match=cause):
            rows_of(data)


CELLS = st.text("'=+-@\",;\t\n aæЯ1", min_size=1).filter(lambda text: text == text.strip())


@given(st.lists(CELLS, min_size=1, max_size=5))
def test_what_is_written_runs_as_no_formula_and_reads_back_the_same(texts):
    written = "".join(csv_chunks([["id", "body"], *enumerate(texts)]))
    assert written.startswith("\ufeff")
    assert not any(row[1].startswith(tuple("=+-@")) for row in csv.reader(io.StringIO(written)))
    assert [row["body"] for row in rows_of(written.encode())] == texts


def test_numbers_are_read_as_people_write_them():
    assert [read_small_number(cell) for cell in ("0,25", "25 %", "2.5E-1", " .25")] == [0.25] * 4


def test_a_header_of_unknown_names_is_still_the_header():
    assert rows_of(b"essay,author\nSome text,label\n") == [{"essay": "Some text", "author": "label"}]
    assert rows_of(b"\nEssay\nSome text\n") == [{"essay": "Some text"}]


def test_the_sheet_header_row_and_encoding_can_be_chosen_and_are_named():
    data = workbook(a=[["body"], ["x"]], b=[["id", "body"], ["essay", "year"], ["y", 2020]])
    table = read_table(File("file", data), ALIASES, reading=Reading(sheet=("b",), header_row=2))
    assert [row.cells for row in table.rows] == [{"essay": "y", "year": "2020"}]
    assert all(part in table.account(used=["essay"]) for part in ("“b”", "row 2", "year"))

    table = read_table(File("file", b"body\n\xe6\n"), ALIASES, reading=Reading(encoding="cp1251"))
    assert table.rows[0].cells == {"body": "ж"}
    assert "1251" in table.account()


def table_of(data, **reading):
    return read_table(File("file", data), ALIASES, reading=Reading(**reading))


def test_sheets_of_one_shape_are_one_table_and_rows_know_their_sheet():
    table = table_of(
        workbook(
            one=[["id", "body"], [1, "a"], [2, "b"]],
            notes=[["Collected by"], ["Ann"]],
            two=[["Batch two"], ["body", "id", "year"], ["c", 3, 2020]],
        )
    )
    assert [list(row.cells.values()) for row in table.rows] == [["1", "a", ""], ["2", "b", ""], ["3", "c", "2020"]]
    assert f"Row {table.rows[2].number}" == "Row 3 of “two”"
    assert table.account(used=["id", "body"]) == (
        "Read the sheet “one” (2 rows). The header is row 1. Read the sheet “two” (1 row). The header is row 2. "
        "Left out above the header: row 1 (“Batch two”). Sheets left out: “notes” (2 rows). Columns left out: “year”."
    )


def test_a_codebook_with_a_known_word_does_not_outrank_the_texts():
    table = table_of(workbook(data=[["Essay"], [LONG], [LONG]], codebook=[["Variable", "Text"], ["Essay", "Whole"]]))
    assert (table.columns, len(table.rows)) == (["essay"], 2)
    assert "Sheets left out: “codebook”" in table.account()


def test_a_sheet_of_texts_under_other_names_is_asked_about():
    data = workbook(english=[["id", "body"], [1, LONG]], dansk=[["nr", "brødtekst"], [1, LONG], [2, LONG]])
    with pytest.raises(Refusal, match="--sheet NAME"):
        table_of(data)
    assert len(table_of(data, sheet=("Dansk",)).rows) == 2


def test_a_hidden_sheet_is_named_and_read_only_when_chosen():
    book = openpyxl.load_workbook(io.BytesIO(workbook(new=[["id", "body"], [1, "a"]], old=[["id", "body"], [2, "b"]])))
    book["old"].sheet_state = "hidden"
    book.save(data := io.BytesIO())
    assert "Sheets left out: “old” (hidden, 2 rows)" in table_of(data.getvalue()).account()
    assert len(table_of(data.getvalue(), sheet=("new", "old")).rows) == 2


def test_a_far_cell_costs_nothing_and_cells_keep_their_place():
    book = openpyxl.Workbook()
    book.active["C5"], book.active["C6"], book.active["D6"] = "body", "a", "note"
    book.create_sheet("far")["BZ1048576"] = "x"
    book.save(data := io.BytesIO())
    tracemalloc.start()
    table = table_of(data.getvalue())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.rows == [(6, {"body": "a", "column_d": "note"})]
    assert peak < 10 * 2**20


@pytest.mark.parametrize("save", [saved, lambda grid: workbook(sheet=grid)])
@pytest.mark.parametrize("text", [LONG.strip(), "Short"])
def test_a_note_in_the_margin_is_no_header(save, text):
    table = table_of(save([["Essay", ""], [text, ""], [text, "check this"], [text, ""]]))
    assert [row.cells["essay"] for row in table.rows] == [text] * 3
    assert "Columns left out: “column_b”" in table.account()


@pytest.mark.parametrize("save", [saved, lambda grid: workbook(sheet=grid)])
@pytest.mark.parametrize("first", [["Title", LONG.strip()], ["label", "A short text."], ["17", "Short"]])
def test_without_a_header_the_first_row_is_data(save, first):
    table = table_of(save([first, ["18", LONG]]))
    assert table.rows[0] == (1, {"column_a": first[0], "column_b": first[1]})
    assert "No row is a header" in table.account()


def test_a_header_that_was_sorted_into_the_rows_is_asked_about():
    data = saved([["1", LONG], ["id", "body"], ["2", LONG]])
    with pytest.raises(Refusal, match="row 1 above it looks like data"):
        table_of(data)
    assert "Left out above the header: row 1" in table_of(data, header_row=2).account()
    assert len(table_of(data, header_row=0).rows) == 3


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"id,body,split\n1,Whole.,train\n2,Cut sh", "Row 3, the last, has 2 of 3 cells"),
        (b"id,body,split\n1,a,train\n2,b,train\n3,Cut sh\n", "Row 4, the last"),
        (b"id,body,split\n1,First half\nsecond half,train\n2,b,train\n", "Row 3 .* the rest of row 2"),
        (b"id,body\n1,First half\nsecond half\n2,b\n", "Row 3 .* the rest of row 2"),
        (b'id,label,body\n1,human,"Open\n2,bot,b\n3,human,6 foot 2"\n4,bot,d\n', "Row 2 has a quotation mark"),
        (b'body;label\r\na;bot\r\n"Open, he said;bot\r\n6 foot 2";human\r\n', "Row 3 has a quotation mark"),
        (b'# Exported in May\n{"id": 1, "body": "a"}\n', "Line 1 is not valid JSON"),
        (b'{"Body": "a", "body": "b"}', "keys that differ only in case"),
    ],
)
def test_damage_that_still_parses_is_refused(data, cause):
    with pytest.raises(Refusal, match=cause):
        table_of(data)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text", ["Dear Ann,\nhello, and, bye", "One, two, three\n1,000 people came, or so", "f(a,b,c)\ng(a,b,c)"]
)
@pytest.mark.parametrize("order", [("id", "label", "body"), ("id", "body", "label"), ("body", "id", "label")])
def test_a_text_of_several_lines_is_not_taken_for_rows(ending, text, order):
    rows = [{"id": "1", "label": "human", "body": text}, {"id": "2", "label": "bot", "body": "b"}]
    assert rows_of(saved([order, *([row[name] for name in order] for row in rows)], ending=ending)) == rows


def test_rows_without_their_empty_last_cells_are_read_and_named():
    table = table_of(b"id,body,note\n1,a\n2,b,odd\n3,c\n")
    assert [row.cells["note"] for row in table.rows] == ["", "odd", ""]
    assert "The last cells of rows 2, 4 are missing" in table.account()


@pytest.mark.parametrize("text", [DANISH, RUSSIAN, "It’s a “plain” text."])
@pytest.mark.parametrize("encoding", ["", "utf-8"])
def test_one_stray_byte_is_pointed_out_and_garbles_nothing(text, encoding):
    data = saved([["id", "body"], ["1", text], ["2", text]]) + b"3,Caf\xe9 noir\r\n"
    with pytest.raises(Refusal, match=r"(?i)Line 4 has a character that is not UTF-8, in “3,Caf\ufffd noir”"):
        table_of(data, encoding=encoding)


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_an_encoding_in_doubt_is_asked_about_with_both_readings(encoding):
    text = "The block is heavier than I expected, but it holds all of my knives. " * 40 + "It’s good."
    data = saved([["id", "body"], ["1", text]], encoding=encoding)
    with pytest.raises(Refusal, match=r"encoding is unclear.*“It’s” in"):
        table_of(data)
    assert table_of(data, encoding=encoding).rows[0].cells["body"] == text


@pytest.mark.parametrize(
    ("data", "reading", "cause"),
    [
        (b"body\na\n", {"sheet": ("a",)}, "has no sheets"),
        (b"body\na\n", {"header_row": 9}, "Row 9 is empty"),
        (b"body\na\n", {"encoding": "klingon"}, "not an encoding"),
        (b"body\na\n", {"encoding": "hex"}, "not an encoding"),
        (b"body\n\\ud800\n", {"encoding": "unicode_escape"}, "not an encoding"),
        (b'{"body": "a"}', {"header_row": 1}, "JSON has no header row"),
        (workbook(a=[["body"], ["x"]]), {"sheet": ("b",)}, "no sheet “b” .* It has: “a”"),
        (workbook(a=[["body"], ["x"]]), {"encoding": "utf-8"}, "no encoding"),
    ],
    ids=range(8),
)
def test_a_reading_that_does_not_fit_the_file_is_refused(data, reading, cause):
    with pytest.raises(Refusal, match=cause):
        table_of(data, **reading)
