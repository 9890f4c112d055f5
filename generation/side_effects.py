"""What generating does to a pool's human articles, in words: beforehand and afterwards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mean
from typing import Any

from generation.options import SMALL_MODEL, GenerationOptions
from generation.planning import NEEDS, Plan
from whowrote.articles.models import Pool
from whowrote.articles.text.kinds import CODE
from whowrote.articles.text.recipe import Recipe, Text, Way
from whowrote.articles.text.sentences import count_words
from whowrote.errors import Refusal
from whowrote.options import build

PAGE_CHARACTERS = 500_000
"""A page counts the changes of a pool with up to this much human text. More would keep it waiting for seconds."""


def forecast(plan: Plan, *, counted: bool = True) -> str:
    """Without `counted`, it gives the rules alone, which takes no pass over the articles."""
    former = plan.former_recipe
    sentences = []
    if plan.takes_default_recipe and plan.kind.as_written:
        sentences.append("Human texts stay whole and as written, and only duplicates are left out.")
    elif plan.takes_default_recipe:
        floor = f"{plan.recipe.min_words}" if counted else f"{Recipe.min_words} (fewer if many are short)"
        sentences.append(
            f"{plan.pool} has no recipe, so generating gives it the default one: every text is tidied and cut to at "
            f"most {Recipe.max_words} words, and duplicates and texts with fewer words than {floor} are left out. "
            "To keep long texts whole, first prepare the pool with 0 as the most words."
        )
    if plan.opening_words != former.opening_words and _marks_opening(plan):
        sentences.append(
            f"The model goes on from an opening of about {plan.opening_words} words, which participants see marked "
            "as given in both classes."
        )
        if plan.kind is not CODE:
            sentences.append("To remove it instead, untick Mark opening under Prepare.")
    elif plan.opening_words != former.opening_words:
        sentences.append(
            f"Every human article loses its opening, the first sentences that reach {plan.opening_words} words, "
            "because the model goes on from it."
        )
    if sentences and not counted:
        sentences.append("Try a few to see how many articles that changes.")
    elif sentences and (changes := _count_changes(plan.texts, plan.prepared_humans)):
        sentences.append(f"Human articles that will be {changes}.")
    if counted and (unwritten := _unwritten(plan)):
        sentences.append(unwritten)
    if former.matches_lengths:
        sentences.append("The pool matches lengths, so human articles are cut if the new ones come out shorter.")
    return " ".join(sentences) or "Generating leaves the human texts as they are."


def _marks_opening(plan: Plan) -> bool:
    """Without working out the recipe, which takes a pass over the articles."""
    return plan.kind.as_written if plan.takes_default_recipe else plan.former_recipe.marks_opening


def _unwritten(plan: Plan) -> str:
    count = len({text.story for text in plan.candidates}) - len(plan.all_orders)
    if not count or not plan.all_orders:
        return ""
    if plan.way is Way.BOUNDARY:
        return f"Stories that stay human to the end, by lot or because they have one sentence: {count:,}."
    return f"Stories that get no machine version, for want of {NEEDS[plan.way]}: {count:,}."


def forecasts_by_prompt(pool: Pool, values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """For a form that shows these values: each way to write, and what it would do."""
    shown = {name: values.get(name) for name in ("opening_words", "unedited", "preset")}
    options = build(GenerationOptions, shown | {"model": (SMALL_MODEL,)})
    try:
        automatic = Plan(pool, replace(options, prompt="auto")).way
        plans = {kind: Plan(pool, replace(options, prompt=kind)) for kind in ("headline", "opening")}
    except Refusal:
        return []
    counted = sum(len(text.original) for text in plans["headline"].humans) <= PAGE_CHARACTERS
    labels = {"headline": "From the headline or a task, or rewriting", "opening": "From the opening"}
    labels["opening" if automatic is Way.OPENING else "headline"] += " (what Auto does here)"
    return [(labels[kind], forecast(plan, counted=counted)) for kind, plan in plans.items()]


def outcome(plan: Plan) -> str:
    """What has become of the human articles since the plan was made. Empty if nothing has."""
    pool = plan.pool
    pool.refresh_from_db()
    recipe = pool.recipe
    sentences = []
    if plan.takes_default_recipe and recipe == plan.recipe and not plan.kind.as_written:
        sentences.append(f"{pool} got the default recipe, with {recipe.min_words} to {recipe.max_words} words.")
    if recipe.opening_words != plan.former_recipe.opening_words and recipe.marks_opening:
        sentences.append("Every text's opening is marked as given.")
    elif recipe.opening_words != plan.former_recipe.opening_words:
        sentences.append(f"Every human article lost its opening of at least {recipe.opening_words} words.")
    if changes := _count_changes(plan.texts, pool.articles.texts()):
        sentences.append(f"Human articles that were {changes}. The originals are kept.")
    return " ".join(sentences)


def _count_changes(before: Sequence[Text], after: Sequence[Text]) -> str:
    was = {text.key: text for text in before if not text.is_machine and text.body and not text.left_out}
    now = [text for text in after if text.key in was]
    changed = [text for text in now if not text.left_out and text.body != was[text.key].body]
    shortened = [text for text in changed if count_words(text.body) < count_words(was[text.key].body)]

    parts = []
    if shortened:
        old_words = mean(count_words(was[text.key].body) for text in shortened)
        new_words = mean(count_words(text.body) for text in shortened)
        parts.append(
            f"shortened: {len(shortened):,} of {len(was):,}, from {old_words:,.0f} to {new_words:,.0f} words on average"
        )
    if tidied := len(changed) - len(shortened):
        parts.append(f"only tidied: {tidied:,}")
    for reason, count in Counter(text.left_out for text in now if text.left_out).most_common():
        parts.append(f"left out ({reason}): {count:,}")
    return "; ".join(parts)
