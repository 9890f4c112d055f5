"""A pool's articles as a table that can be imported again."""

from collections.abc import Iterator, Sequence

from whowrote.articles.models import Pool
from whowrote.articles.text.recipe import LeftOut


def article_rows(pool: Pool, *, left_out_too: bool = False, originals: bool = False) -> Iterator[Sequence[object]]:
    """The bodies as they are judged, or with `originals` every article as it was imported or generated."""
    header = ["id", "source", "story", "split", "headline", "subheading", "body"]
    fields = ["key", "source", "story", "split", "headline", "subheading", "original" if originals else "body"]
    if left_out_too or originals:
        header.append("left_out")
        fields.append("left_out")
        # A generation that failed can have left no text at all.
        articles = pool.articles.exclude(original="", left_out=LeftOut.FAILED)
    else:
        articles = pool.articles.filter(left_out="")
    yield header
    yield from articles.order_by("id").values_list(*fields).iterator()
