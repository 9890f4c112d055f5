import pytest

from tests.whowrote.tables.test_tables import DANISH, RUSSIAN
from whowrote.articles.layout_forms import ENCODINGS
from whowrote.tables.decoding import decode


@pytest.mark.parametrize(("text", "encoding"), [(DANISH, "cp850"), (RUSSIAN, "cp866")])
def test_what_excel_saves_for_ms_dos_is_read_and_can_be_chosen(text, encoding):
    assert decode(text.encode(encoding), "")[0] == text
    assert encoding in ENCODINGS
