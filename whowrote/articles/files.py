"""Importing articles into a pool."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction

from whowrote.articles.languages import language_tag
from whowrote.articles.layouts import Sheet
from whowrote.articles.models import Article, Pool
from whowrote.articles.preparing import describe_pool, prepare_pool
from whowrote.articles.text.recipe import HUMAN, Text, prepare_one
from whowrote.errors import Refusal, refuse_problems


def new_texts(pool: Pool | None, sheet: Sheet) -> tuple[list[Text], int]:
    """The articles that an import would add, and how many rows it would pass over as repeats."""
    known = {text.key: text for text in pool.articles.texts()} if pool else {}
    rows = sheet.texts(pool_has_humans=any(not text.is_machine for text in known.values()))
    first_row: dict[str, int] = {}
    added, problems = [], []
    for number, text in rows:
        if not (twin := known.get(text.key)):
            known[text.key] = text
            first_row[text.key] = number
            added.append(text)
        elif text.source != twin.source or text.body not in (twin.original, twin.body):
            where = f"row {first_row[text.key]}" if text.key in first_row else "the pool"
            problems.append(
                f"Row {number}: the id “{text.key}” is in {where} with another text or source. "
                "Give it a new id, or import without the id column."
            )
    refuse_problems(problems)
    return added, len(rows) - len(added)


def import_articles(name: str, sheet: Sheet, language: str = "") -> str:
    """All or nothing. The pool is made if it does not exist."""
    if not 0 < len(name) <= 100:
        raise Refusal("A pool's name has 1 to 100 characters.")
    with transaction.atomic():
        pool, _ = Pool.objects.get_or_create(name=name, defaults={"language": language_tag(language or "en")})
        pool.lock()
        if language and language_tag(language) != pool.language:
            raise Refusal(f"The pool {pool} is in “{pool.language}”. Use another pool for “{language}”.")
        added, repeats = new_texts(pool, sheet)
        recipe = pool.recipe
        prepared = (prepare_one(text, recipe, pool.language) for text in added)
        Article.objects.bulk_create((Article.of(pool, text) for text in prepared), batch_size=500)
    if added and pool.stored_recipe:
        prepare_pool(pool)
    told = [count_texts(added, "Added"), *[f"{repeats:,} were there already."] * bool(repeats), describe_pool(pool)]
    if added and not pool.articles.filter(source=HUMAN).exists():
        told.append(f"“{added[0].source}” was taken for a generator. If it means people, import anew as {HUMAN}.")
    return " ".join(told)


def count_texts(texts: Sequence[Text], verb: str) -> str:
    kinds = Counter(
        "prompts" if not t.body else "machine articles" if t.is_machine else f"{HUMAN} articles" for t in texts
    )
    return f"{verb} {' and '.join(f'{count:,} {kind}' for kind, count in sorted(kinds.items())) or 'nothing'}."
