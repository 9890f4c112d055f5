"""Tables as a spreadsheet saves them."""

import csv
import io

import openpyxl

LONG = "A sentence of the article. " * 10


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
