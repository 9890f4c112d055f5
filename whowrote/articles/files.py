"""Importing articles into a pool."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction

from whowrote.articles.languages import language_tag
from whowrote.articles.layouts import Sheet
from whowrote.articles.models import Article, Pool
from whowrote.articles.preparing import describe_pool, prepare_pool
from whowrote.articles.stories import join_versions
from whowrote.articles.text.bodies import prepare_one
from whowrote.articles.text.recipe import HUMAN, Text
from whowrote.errors import Refusal, refuse_problems

SHOWN_GENERATORS = 20


def new_texts(pool: Pool | None, sheet: Sheet) -> tuple[list[Text], int]:
    """The articles that an import would add, and how many rows it would pass over as repeats."""
    known = {text.key: text for text in pool.articles.texts()} if pool else {}
    rows = sheet.texts({text.source for text in known.values()})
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
    if pool and (mixed := pool.generated_sources() & {text.source for text in added}):
        problems.append(
            f"The pool's articles by “{min(mixed)}” were generated here, and one source is one set of settings. Give "
            f"the file's another name (on the command line: --source {min(mixed)}=NAME)."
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

    joined = 0
    if added:
        joined = join_versions(pool)
        prepare_pool(pool)

    sentences = [count_texts(added, "Added")]
    if repeats:
        sentences.append(f"{repeats:,} were there already.")
    if joined:
        sentences.append(
            f"{joined:,} machine articles joined the story of the human article that they are a version of."
        )
    return " ".join([*sentences, sheet.account(), describe_pool(pool)])


def count_texts(texts: Sequence[Text], verb: str) -> str:
    kinds = Counter(map(_counted_as, texts))
    sentence = f"{verb} {' and '.join(f'{count:,} {kind}' for kind, count in sorted(kinds.items())) or 'nothing'}."
    generators = Counter(text.source for text in texts if text.is_machine)
    if not generators:
        return sentence
    listed = [f"{name} ({count:,})" for name, count in generators.most_common(SHOWN_GENERATORS)]
    if len(generators) > SHOWN_GENERATORS:
        listed.append(f"and {len(generators) - SHOWN_GENERATORS:,} more")
    return f"{sentence} Generators: {', '.join(listed)}."


def _counted_as(text: Text) -> str:
    if not text.body:
        return "prompts"
    return "machine articles" if text.is_machine else f"{HUMAN} articles"
