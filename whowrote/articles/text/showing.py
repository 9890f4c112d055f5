"""A body as HTML, in the form of its kind. The markup comes from the characters alone, never from the source."""

import re
from collections.abc import Iterator
from html import escape

from whowrote.articles.text.kinds import CODE, DIALOGUE, VERSE, Kind, Unit
from whowrote.articles.text.units import Span, lines

SPACING = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
SPEAKER = re.compile(r"(?:[^\s:]{1,20} ){0,2}[^\s:]{1,20}(?::(?=\s)|：)")


def as_html(body: str, given: int, kind: Kind) -> str:
    """The first `given` characters are marked as given."""

    def marked(start: int, end: int) -> str:
        middle = max(start, min(given, end))
        opening, rest = (escape(part) for part in (body[start:middle], body[middle:end]))
        html = f'<span class="given">{opening}</span>{rest}' if opening else rest
        # A reader does not see how prose was spaced or wrapped, so the page must not tell.
        return SPACING.sub(" ", html) if kind.unit is Unit.SENTENCE else html

    if kind is CODE:
        return f'<pre class="code" dir="ltr" tabindex="0">{marked(0, len(body))}</pre>'
    if kind is VERSE:
        stanzas = ("".join(f'<span class="line">{marked(*line)}</span>' for line in each) for each in _stanzas(body))
        return "".join(f'<p class="stanza">{stanza}</p>' for stanza in stanzas)

    paragraphs = []
    for start, end in lines(body, kind):
        if kind is DIALOGUE and (speaker := SPEAKER.match(body, start, end)):
            paragraphs.append(f'<p class="turn"><b>{marked(*speaker.span())}</b>{marked(speaker.end(), end)}</p>')
        else:
            paragraphs.append(f"<p>{marked(start, end)}</p>")
    return "".join(paragraphs)


def _stanzas(body: str) -> Iterator[list[Span]]:
    """The lines of each, with their indentation."""
    stanza: list[Span] = []
    for start, end in lines(body, VERSE):
        if stanza and body.count("\n", stanza[-1].end, start) > 1:
            yield stanza
            stanza = []
        stanza.append(Span(body.rfind("\n", 0, start) + 1, end))
    yield stanza
