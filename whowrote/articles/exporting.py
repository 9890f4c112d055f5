"""A pool's articles as a table that can be imported again."""

from collections.abc import Iterator, Sequence

from whowrote.articles.attributes import as_cell, column_names, names_among
from whowrote.articles.models import Pool
from whowrote.articles.text.recipe import HUMAN, STANDING, LeftOut

EXPORT_HEADER = ("id", "source", "story", "split", "headline", "subheading", "body")
FIXED_COLUMNS = (*EXPORT_HEADER, "left_out", "boundary")


def article_rows(pool: Pool, *, left_out_too: bool = False, originals: bool = False) -> Iterator[Sequence[object]]:
    """The bodies as they are judged, or with `originals` every article as it was imported or generated."""
    body_field, boundary_field = ("original", "original_boundary") if originals else ("body", "boundary")
    has_reasons = left_out_too or originals
    # A generation that failed can have left no text at all.
    articles = pool.articles.exclude(original="", left_out=LeftOut.FAILED)
    if not has_reasons:
        articles = articles.filter(left_out="")

    header = list(EXPORT_HEADER)
    if has_reasons:
        header.append("left_out")
    if articles.exclude(**{boundary_field: None}).exists():
        header.append("boundary")
    names = names_among(pool.articles.values_list("attributes", flat=True).iterator())
    yield [*header, *column_names(names, FIXED_COLUMNS)]

    for article in articles.order_by("id").defer("provenance").iterator():
        body = getattr(article, body_field)
        cells = vars(article) | {
            "id": article.key,
            "body": body,
            # An import keeps out whatever has a reason, and the recipe's reasons do not hold for the originals.
            "left_out": "" if originals and article.left_out not in STANDING else article.left_out,
            "boundary": len(body) if article.source == HUMAN else getattr(article, boundary_field),
        }
        yield [*(cells[column] for column in header), *(as_cell(article.attributes.get(name, "")) for name in names)]
