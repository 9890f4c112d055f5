"""Changing articles by hand. The pool is then prepared again as a whole, since a recipe's steps span stories."""

import re
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from whowrote.articles.attributes import handed_down
from whowrote.articles.layouts import is_unclear, source_name
from whowrote.articles.models import Article, Pool
from whowrote.articles.preparing import change_kind, describe_pool, prepare_pool
from whowrote.articles.splitting import move_stories, tuned_stories
from whowrote.articles.text.changes import Changes
from whowrote.articles.text.recipe import HUMAN, LeftOut
from whowrote.errors import Refusal


def checked_source(article: Article, typed: str) -> str:
    """As the pool spells it. A slip of the pen for “human” must not pass for a generator's name."""
    name = source_name(typed)
    known = set(article.pool.articles.values_list("source", flat=True).distinct())
    if name not in known:
        if is_unclear(name):
            raise Refusal(f"“{typed}” would be taken for a generator. Write {HUMAN}, or the generator's name.")
        name = next((source for source in sorted(known) if source.casefold() == name.casefold()), name)
    if article.source == HUMAN and name not in (*known, "machine"):
        raise Refusal(f"The pool has no generator “{typed}”. If a machine did write this text, write machine.")
    if name != article.source and name in article.pool.generated_sources():
        raise Refusal(f"The articles by “{name}” were generated here, and this one is not among them.")
    return name


def check_split(article: Article, story: str, split: str) -> None:
    """`article` is as it is stored."""
    tuned = tuned_stories(article.pool)
    leaves = article.story in tuned and split != article.split and split != "finetune"
    if leaves or (article.tuned_on and story != article.story):
        raise Refusal("A generator may have learnt this story by heart, so it stays as it is in the fine-tune split.")


def as_stored(typed: str) -> str:
    """Without empty lines around it. The first line keeps its indentation."""
    return re.sub(r"\A\s*\n", "", typed.replace("\r\n", "\n")).rstrip()


def moved_boundary(article: Article, edited: str) -> int | None:
    """Where the machine takes over in the edited text. `article` is as it is stored."""
    boundary, former = article.original_boundary, article.original
    if boundary is None:
        return None
    if article.source == HUMAN:
        return len(edited)
    if edited.startswith(former[:boundary]):
        return boundary
    if edited.endswith(former[boundary:]):
        return boundary + len(edited) - len(former)
    raise Refusal(
        f"A machine takes over after character {boundary:,} of this text. Change the part before and the part after "
        "one at a time, so that the place is not lost."
    )


@transaction.atomic
def save_article(article: Article, *, leave_out: bool) -> None:
    """Its story follows it into a new split, and it follows a new story into that one's. Call `settle` afterwards."""
    pool = article.pool
    pool.lock()
    before = pool.articles.get(pk=article.pk)
    check_split(before, article.story, article.split)

    article.original = as_stored(article.original)
    article.original_boundary = moved_boundary(before, article.original)
    article.source = checked_source(before, article.source)
    if article.source != before.source:
        article.generator = None
    if article.story != before.story:
        article.lost_version = False
    elif (article.source == HUMAN) != (before.source == HUMAN):
        # Its story loses this article's former class, as it would by a deletion.
        _mark_other_class(pool, pool.articles.filter(pk=article.pk))
    if leave_out:
        article.left_out = LeftOut.BY_HAND
    elif article.left_out == LeftOut.BY_HAND or article.original != before.original:
        article.left_out = ""
    new_story = pool.articles.filter(story=article.story).first() if article.story != before.story else None
    article.save()
    if article.source == before.source == HUMAN and article.story == before.story:
        _hand_down_attributes(article, before.attributes)

    if article.split != before.split:
        move_stories(pool, {article.story: article.split})
    elif new_story:
        move_stories(pool, {article.story: new_story.split})


@transaction.atomic
def delete_articles(articles: QuerySet[Article]) -> None:
    """What remains of their stories is marked, so that the recipe can leave it out. Call `settle` afterwards."""
    for pool in pools_of(articles):
        doomed = articles.filter(pool=pool)
        _mark_other_class(pool, doomed)
        pool.articles.filter(story__in=doomed.filter(tuned_on=True).values("story")).update(tuned_on=True)
    articles.delete()


def leave_out_articles(articles: QuerySet[Article]) -> None:
    articles.exclude(left_out=LeftOut.FAILED).update(left_out=LeftOut.BY_HAND)


def take_back_articles(articles: QuerySet[Article]) -> None:
    """Also those whose story's other class was deleted."""
    articles.update(lost_version=False)
    articles.filter(left_out=LeftOut.BY_HAND).update(left_out="")


def pools_of(articles: QuerySet[Article]) -> list[Pool]:
    return list(Pool.objects.filter(pk__in=articles.values("pool")))


def settle(pools: Iterable[Pool]) -> str:
    """After a change by hand, and outside its transaction. Says what the recipe made of it, if anything."""
    return _described([prepare_pool(pool) for pool in pools])


def change_settings(pool: Pool, *, name: str = "", language: str = "", kind: str = "") -> str:
    """Outside a transaction. What is not given stays. Says what became of the texts."""
    sentences, changes = [], []
    # First, since it can be refused.
    if kind and kind != pool.kind:
        changes.append(change_kind(pool, kind))
        sentences.append(f"The kind of text is now {kind}, with no recipe and no fixes in force.")

    Pool.objects.filter(pk=pool.pk).update(name=name or pool.name, language=language or pool.language)
    if language and language != pool.language:
        # Where a sentence ends depends on the language.
        changes.append(prepare_pool(pool))
    pool.refresh_from_db()
    if changes:
        sentences += [_described(changes) or "No text changes.", describe_pool(pool)]
    return " ".join(["The settings are saved.", *sentences])


def _described(changes: Sequence[Changes]) -> str:
    sentences = [str(each) for each in changes if each]
    if any(each.human.count or each.machine.count for each in changes):
        sentences.append("A score is for one exact text, so detectors must be run again.")
    return " ".join(sentences)


def _hand_down_attributes(human: Article, former: dict[str, str]) -> None:
    if human.attributes == former:
        return
    for version in human.pool.articles.filter(story=human.story).exclude(source=HUMAN):
        version.attributes = handed_down(version.attributes, former, human.attributes)
        version.save(update_fields=["attributes"])


def _mark_other_class(pool: Pool, leaving: QuerySet[Article]) -> None:
    humans, machines = pool.articles.filter(source=HUMAN), pool.articles.exclude(source=HUMAN)
    humans.filter(story__in=leaving.exclude(source=HUMAN).values("story")).update(lost_version=True)
    machines.filter(story__in=leaving.filter(source=HUMAN).values("story")).update(lost_version=True)
