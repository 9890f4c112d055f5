import re
from pathlib import Path

TEMPLATES = Path(__file__).parents[1] / "templates"
KEEPS_LINE_BREAKS = re.compile(r'<(\w+)\s[^>]*class="[^"]*\b(?:notice|reading)\b[^>]*>(.*?)</\1>', re.DOTALL)


def test_no_layout_adds_a_line_break_where_a_page_would_show_it():
    """If the formatter does, put the element between {# djlint:off #} and {# djlint:on #}."""
    found = [
        (path, text) for path in TEMPLATES.rglob("*.html") for _, text in KEEPS_LINE_BREAKS.findall(path.read_text())
    ]

    assert found
    assert [(path.name, text) for path, text in found if "\n" in text] == []
