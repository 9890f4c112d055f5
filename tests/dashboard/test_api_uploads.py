import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.making import make_study
from tests.saving import workbook

pytestmark = pytest.mark.django_db


def test_answers_are_read_from_the_sheet_that_is_chosen(researcher):
    study = make_study(draft=True)
    rows = [["participant", "article", "answer"], ["p", "test0-0-human", "human"], ["p", "test0-1-bot", "human"]]
    book = workbook(pilot=[rows[0], ["q", "test0-0-human", "machine"]], main=rows)
    given = {"file": SimpleUploadedFile("answers.xlsx", book), "sheet": ["main"]}
    message = researcher.post(f"/api/studies/{study.pk}/import_responses/", given).json()["message"]
    assert "Added 2 answers" in message
    assert "Sheets left out: “pilot”" in message
