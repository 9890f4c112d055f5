"""A body as HTML, in the form of its kind. The markup comes from the characters alone, never from the source."""

import re
from collections.abc import Iterator
from html import escape

from whowrote.articles.text.kinds import CODE, DIALOGUE, VERSE, Kind
from whowrote.articles.text.units import Span, lines

SPEAKER = re.compile(r"(?:[^\s:]{1,20} ){0,2}[^\s:]{1,20}(?::(?=\s)|：)")


def as_html(body: str, given: int, kind: Kind) -> str:
    """The first `given` characters are marked as given."""

    def marked(start: int, end: int) -> str:
        middle = max(start, min(given, end))
        rest = escape(body[middle:end])
        return f'<span class="given">{escape(body[start:middle])}</span>{rest}' if middle > start else rest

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
