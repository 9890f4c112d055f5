"""A pool's articles as a table that can be imported again."""

from collections.abc import Iterator, Sequence

from whowrote.articles.models import Pool
from whowrote.articles.text.recipe import STANDING, LeftOut

EXPORT_HEADER = ("id", "source", "story", "split", "headline", "subheading", "body")


def article_rows(pool: Pool, *, left_out_too: bool = False, originals: bool = False) -> Iterator[Sequence[object]]:
    """The bodies as they are judged, or with `originals` every article as it was imported or generated."""
    fields = ["key", "source", "story", "split", "headline", "subheading", "original" if originals else "body"]
    if not left_out_too and not originals:
        yield EXPORT_HEADER
        yield from pool.articles.filter(left_out="").order_by("id").values_list(*fields).iterator()
        return

    yield [*EXPORT_HEADER, "left_out"]
    # A generation that failed can have left no text at all.
    articles = pool.articles.exclude(original="", left_out=LeftOut.FAILED).order_by("id")
    for *cells, reason in articles.values_list(*fields, "left_out").iterator():
        # An import keeps out whatever has a reason, and the recipe's reasons do not hold for the originals.
        yield [*cells, "" if originals and reason not in STANDING else reason]
