"""Importing articles into a pool."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from whowrote.articles.languages import language_tag
from whowrote.articles.layouts import Sheet
from whowrote.articles.models import Article, Pool
from whowrote.articles.preparing import describe_pool, prepare_pool
from whowrote.articles.stories import inherited_attributes, join_versions, store_attributes
from whowrote.articles.text.bodies import prepare_one
from whowrote.articles.text.kinds import DEFAULT_KIND, kind_named
from whowrote.articles.text.recipe import HUMAN, Text
from whowrote.errors import Refusal, refuse_problems

SHOWN_GENERATORS = 20


@dataclass
class Additions:
    """What an import would add to a pool."""

    texts: list[Text]
    repeats: int
    """The articles that it would pass over, as they are there already."""
    attributes: dict[str, dict[str, str]]
    """By id, all attributes of each article in the pool that would gain some."""
    contradicted: int
    """The repeats for which the file has another value of an attribute."""

    def about_the_repeats(self, verb: str) -> str:
        sentences = []
        if self.repeats:
            sentences.append(f"{self.repeats:,} {verb} there already.")
        if self.attributes:
            sentences.append(f"{len(self.attributes):,} articles in the pool get attributes that they lacked.")
        if self.contradicted:
            sentences.append(f"{self.contradicted:,} keep the value of an attribute for which the file has another.")
        return " ".join(sentences)


def additions(pool: Pool | None, sheet: Sheet) -> Additions:
    known = {text.key: text for text in pool.articles.texts()} if pool else {}
    rows = sheet.texts({text.source for text in known.values()})
    first_row: dict[str, int] = {}
    added, problems = [], []
    attributes: dict[str, dict[str, str]] = {}
    contradicted = 0
    for number, text in rows:
        if not (twin := known.get(text.key)):
            known[text.key] = text
            first_row[text.key] = number
            added.append(text)
        elif text.source != twin.source or text.body.strip() not in (twin.original.strip(), twin.body.strip()):
            where = f"row {first_row[text.key]}" if text.key in first_row else "the pool"
            problems.append(
                f"Row {number}: the id “{text.key}” is in {where} with another text or source. "
                "Give it a new id, or import without the id column."
            )
        else:
            if any(twin.attributes.get(name, value) != value for name, value in text.attributes.items()):
                contradicted += 1
            if text.attributes.keys() - twin.attributes.keys():
                twin.attributes = attributes[twin.key] = text.attributes | twin.attributes
    if pool and (mixed := pool.generated_sources() & {text.source for text in added}):
        problems.append(
            f"The pool's articles by “{min(mixed)}” were generated here, and one source is one set of settings. Give "
            f"the file's another name (on the command line: --source {min(mixed)}=NAME)."
        )
    refuse_problems(problems)

    for key, inherited in inherited_attributes(known.values(), {*first_row, *attributes}).items():
        known[key].attributes = attributes[key] = inherited
    of_the_pool = {key: own for key, own in attributes.items() if key not in first_row}
    return Additions(added, len(rows) - len(added), of_the_pool, contradicted)


def import_articles(name: str, sheet: Sheet, language: str = "", kind: str = "") -> str:
    """All or nothing. The pool is made if it does not exist."""
    if not 0 < len(name) <= 100:
        raise Refusal("A pool's name has 1 to 100 characters.")
    with transaction.atomic():
        if_new = {"language": language_tag(language or "en"), "kind": kind_named(kind or DEFAULT_KIND).name}
        pool, _ = Pool.objects.get_or_create(name=name, defaults=if_new)
        pool.lock()
        if language and language_tag(language) != pool.language:
            raise Refusal(f"The pool {pool} is in “{pool.language}”. Use another pool for “{language}”.")
        if kind and kind != pool.kind:
            raise Refusal(f"The pool {pool} is of the kind “{pool.kind}”. Use another pool for “{kind}”.")
        new = additions(pool, sheet)
        recipe = pool.recipe
        prepared = (prepare_one(text, recipe, pool.language) for text in new.texts)
        Article.objects.bulk_create((Article.of(pool, text) for text in prepared), batch_size=500)
        store_attributes(pool, new.attributes)

    joined = 0
    if new.texts:
        joined = join_versions(pool)
        if joined:
            store_attributes(pool, inherited_attributes(pool.articles.texts(), {text.key for text in new.texts}))
        prepare_pool(pool)

    sentences = [count_texts(new.texts, "Added"), new.about_the_repeats("were")]
    if joined:
        sentences.append(
            f"{joined:,} machine articles joined the story of the human article that they are a version of."
        )
    return " ".join(filter(None, [*sentences, sheet.account(), describe_pool(pool)]))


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
