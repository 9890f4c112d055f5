import csv
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whowrote.errors import Refusal
from whowrote.tables import reader
from whowrote.tables.reader import File, Reading, parse_number, read_table
from whowrote.tables.writer import csv_chunks

pytestmark = pytest.mark.same_everywhere

ALIASES = {"id": [], "body": ["text"], "source": ["label"]}
DANISH = 'Rødgrød med fløde på Ærø, sagde hun; "så går vi" i år. Søren købte æbler og blåbær til børnene.'
RUSSIAN = "Учёные установили, что шмели находят кратчайший путь между цветками; работа опубликована в журнале."


def rows_of(data):
    return [row.cells for row in read_table(File("file", data), ALIASES).rows]


def saved(grid, separator=",", encoding="utf-8", ending="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(grid)
    return text.getvalue().encode(encoding)


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, grid in sheets.items():
        sheet = book.create_sheet(name)
        for row in grid:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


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
        (workbook(a=[["body"], ["x"]], b=[["body"], ["y"]]), "sheets a and b"),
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
    monkeypatch.setattr(reader, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(reader, "MAX_BYTES", 2**20)
    monkeypatch.setattr(reader, "MAX_ROWS", 50)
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
    assert [parse_number(cell) for cell in ("0,25", "25 %", "2.5E-1", " .25")] == [0.25] * 4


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
