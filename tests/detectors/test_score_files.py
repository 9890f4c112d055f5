import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from detectors.models import Score
from detectors.views import upload_scores
from tests.making import command, make_pool
from tests.saving import workbook

pytestmark = pytest.mark.django_db

HEADER = ["article", "detector", "p_machine"]
BOOK = workbook(first=[[*HEADER, "note"], ["a", "one", 0.1, "odd"]], second=[["Later"], HEADER, ["a", "two", 0.9]])


@pytest.fixture
def pool():
    return make_pool([{"id": "a", "source": "human", "body": "Text."}])


def scores():
    return dict(Score.objects.values_list("run__name", "p_machine"))


def test_every_sheet_of_scores_is_read_and_the_rest_is_named(pool, tmp_path):
    (file := tmp_path / "scores.xlsx").write_bytes(BOOK)
    summary = command("import_scores", pool, file)
    assert scores() == {"one": 0.1, "two": 0.9}
    assert all(part in summary for part in ("“first”", "“second”", "“Later”", "Columns left out: “note”"))


def test_the_command_takes_an_encoding_and_refuses_a_file_that_is_cut_off(pool, tmp_path):
    (file := tmp_path / "scores.csv").write_bytes(b"article,detector,p_machine\na,\xe6,0.5\n")
    assert "cp1251" in command("import_scores", pool, file, "--encoding", "cp1251")
    assert scores() == {"ж": 0.5}

    file.write_bytes(b"article,detector,p_machine,note\na,cut,0.")
    with pytest.raises(CommandError, match="cut off"):
        command("import_scores", pool, file)


@pytest.mark.parametrize("door", ["admin", "api"])
def test_the_form_and_the_api_take_a_sheet(pool, researcher, door):
    address = reverse(upload_scores, args=[pool.pk]) if door == "admin" else f"/api/pools/{pool.pk}/import_scores/"
    given = {"file": SimpleUploadedFile("scores.xlsx", BOOK), "sheet": "second", "header_row": 2}
    assert "Sheets left out: “first”" in researcher.post(address, given, follow=True).text
    assert scores() == {"two": 0.9}
