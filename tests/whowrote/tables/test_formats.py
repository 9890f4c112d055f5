"""JSON in its many shapes, Parquet, archives and workbooks with a far cell."""

import datetime
import io
import json
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from tests.saving import saved, workbook, zipped
from whowrote.errors import Refusal
from whowrote.tables import limits
from whowrote.tables.archives import as_one_file
from whowrote.tables.reader import File, Reading, read_table

ALIASES = {"id": [], "body": ["text"]}
ROWS = [{"id": "a", "body": "Æ one."}, {"id": "b", "body": "Two."}]
COLUMNS = {"id": ["a", "b"], "body": ["Æ one.", "Two."]}


def table_of(data, **reading):
    return read_table(File("file", data), ALIASES, reading=Reading(**reading))


def rows_of(data, **reading):
    return [row.cells for row in table_of(data, **reading).rows]


def parquet(columns):
    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), data)
    return data.getvalue()


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "value",
    [
        COLUMNS,
        {"version": 2, "articles": ROWS},
        {"data": COLUMNS},
        {"id": {"0": "a", "1": "b"}, "body": {"0": "Æ one.", "1": "Two."}},
        {"body": {"a": "Æ one.", "b": "Two."}},
        {"1": ROWS[1], "0": ROWS[0]},
        {"id": {"1": "b", "0": "a"}, "body": {"1": "Two.", "0": "Æ one."}},
        {"a": {"body": "Æ one."}, "b": {"body": "Two."}},
        {"columns": ["id", "body"], "index": [0, 1], "data": [["a", "Æ one."], ["b", "Two."]]},
        {"schema": {"fields": [{"name": "id"}], "pandas_version": "1.4.0"}, "data": ROWS},
        {"first": ROWS[:1], "second": ROWS[1:], "authors": [{"name": "Ann"}]},
    ],
)
def test_every_shape_of_json_gives_the_same_rows(value, indent):
    assert rows_of(json.dumps(value, indent=indent).encode()) == ROWS


def test_the_keys_that_are_not_read_are_named_and_can_be_chosen():
    data = json.dumps({"version": 2, "first": ROWS[:1], "second": ROWS[1:]}).encode()
    assert "Keys left out: “version”." in table_of(data).account()
    assert rows_of(data, sheet=("second",)) == ROWS[1:]


def test_one_object_with_an_object_in_it_is_one_row():
    assert rows_of(b'{"body": "One.", "about": {"id": [1]}}') == [{"body": "One.", "about": '{"id": [1]}'}]


def test_a_list_of_texts_or_of_rows_is_a_table():
    assert rows_of(b'["One, two.", "Three."]') == [{"text": "One, two."}, {"text": "Three."}]
    assert rows_of(b'[[1, "One, two."]]') == [{"column_a": "1", "column_b": "One, two."}]


def test_a_stray_key_in_one_column_is_no_row():
    with pytest.raises(Refusal, match="The row “note” is only in “body”"):
        rows_of(b'{"id": {"0": 1}, "body": {"0": "One.", "note": "Checked."}, "year": {"0": 2020}}')


def test_columns_of_different_lengths_are_not_made_into_rows():
    with pytest.raises(Refusal, match=r"differ in length .*“id: 1”, “body: 2”"):
        rows_of(json.dumps(COLUMNS | {"id": ["a"]}).encode())


def test_parquet_keeps_what_its_cells_say():
    more = {"day": [datetime.date(2020, 1, 2), None], "score": [1.0, 0.5], "tags": [["x", "y"], []]}
    assert rows_of(parquet(COLUMNS | more)) == [
        ROWS[0] | {"day": "2020-01-02", "score": "1", "tags": '["x", "y"]'},
        ROWS[1] | {"day": "", "score": "0.5", "tags": ""},
    ]
    with pytest.raises(Refusal, match="not readable Parquet"):
        rows_of(parquet(COLUMNS)[:-20])


def test_parquet_that_repeats_a_large_value_is_held_to_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(Refusal, match="unpacks to more than 1 MB"):
        rows_of(parquet({"body": ["x" * 10_000] * 500}))


def test_pyarrow_is_loaded_only_for_parquet():
    check = "import sys, whowrote.tables.reader; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_cell_in_the_far_corner_is_named_and_moves_nothing():
    book, data = openpyxl.Workbook(), io.BytesIO()
    for place, value in {"B3": "id", "D3": "body", "B4": "a", "D4": "One.", "B9": "b", "XFD1048576": "x"}.items():
        book.active[place] = value
    book.active["C5"].font = openpyxl.styles.Font(bold=True)
    book.save(data)

    table = table_of(data.getvalue())
    assert [(row.number, row.cells["id"], row.cells["body"]) for row in table.rows] == [(4, "a", "One."), (9, "b", "")]
    assert "Columns left out: “column_xfd”" in table.account()


def test_an_archive_joins_its_tables_whatever_their_format_and_names_the_rest():
    files = {
        "1.csv": saved([["id", "body"], ["a", "Æ one."]]),
        "2.xlsx": workbook(sheet=[["id", "text"], ["b", "Two."]]),
        "10.parquet": parquet({"id": ["c"], "text": ["Three."]}),
        "README.txt": "About the data.",
        "settings.json": '{"seed": 1}',
        "__MACOSX/._1.csv": "\0",
    }
    table = table_of(zipped(files))
    assert [row.cells for row in table.rows] == [*ROWS, {"id": "c", "body": "Three."}]
    assert str(table.rows[1].number) == "2 of “2.xlsx”"
    assert "Files left out: “README.txt”, “settings.json”." in table.account()
    assert rows_of(zipped(files), sheet=("1.csv",)) == ROWS[:1]


def test_a_damaged_file_in_an_archive_is_named():
    with pytest.raises(Refusal, match=r"In “b\.csv”: Row 2 has a quotation mark"):
        rows_of(zipped({"a.csv": "id,body\n1,One.\n", "b.csv": 'id,body\n2,"Two.\n'}))


def test_an_archive_writes_nothing(tmp_path, monkeypatch):
    (inside := tmp_path / "inside").mkdir()
    monkeypatch.chdir(inside)
    assert rows_of(zipped({"../out.txt": "One.", f"{tmp_path}/there.txt": "Two."})) == [
        {"text": "One."},
        {"text": "Two."},
    ]
    assert list(tmp_path.rglob("*")) == [inside]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a.txt": b"x" * (2**20 + 1)}), "more than 1 MB together"),
        (zipped({f"{n}.txt": "x" for n in range(11)}), "more than 10 files"),
        (zipped({f"{n}.txt": "x" for n in range(40)}), "more than 10 files"),
        (zipped({"a.txt": "x"}, zipfile.ZIP_BZIP2), "unusual compression"),
        (zipped({"a.txt": "x" * 99})[:-30], "not a readable workbook or archive"),
        (zipped({"inner.zip": zipped({"a.txt": "x"})}), "no tables among the files, only “inner.zip”"),
    ],
    ids=["size", "files", "entries", "bzip2", "cut", "nested"],
)
def test_an_archive_past_the_limits_is_refused(monkeypatch, data, cause):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_FILES", 10)
    with pytest.raises(Refusal, match=cause):
        rows_of(data)


def test_an_archive_that_understates_a_size_is_refused():
    size = (5000).to_bytes(4, "little")
    with pytest.raises(Refusal, match="not a readable"):
        rows_of(zipped({"a.txt": "x" * 5000}).replace(size, (5).to_bytes(4, "little")))


def test_two_files_of_one_name_do_not_replace_each_other():
    with pytest.raises(Refusal, match=r"Two files are named “a\.csv”"):
        as_one_file([File("a.csv", b"body\nOne."), File("a.csv", b"body\nTwo.")])
