"""A body as HTML, in the form of its kind. The markup comes from the characters alone, never from the source."""

import re
from collections.abc import Iterator
from html import escape

from whowrote.articles.text.kinds import CODE, DIALOGUE, VERSE, Kind

LINE = re.compile(r"[^\r\n]*\S[^\r\n]*")
EMPTY_LINE = re.compile(r"\n\s*\n")
SPEAKER = re.compile(r"\s*(?:[^\s:]{1,20} ){0,2}[^\s:]{1,20}(?::(?=\s)|：)")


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
    for line in LINE.finditer(body):
        start, end = line.span()
        if kind is DIALOGUE and (speaker := SPEAKER.match(body, start, end)):
            paragraphs.append(f'<p class="turn"><b>{marked(*speaker.span())}</b>{marked(speaker.end(), end)}</p>')
        else:
            paragraphs.append(f"<p>{marked(start, end)}</p>")
    return "".join(paragraphs)


def _stanzas(body: str) -> Iterator[list[tuple[int, int]]]:
    """Where each line of each stanza starts and ends."""
    stanza: list[tuple[int, int]] = []
    for line in LINE.finditer(body):
        if stanza and EMPTY_LINE.search(body, stanza[-1][1], line.start()):
            yield stanza
            stanza = []
        stanza.append(line.span())
    yield stanza
