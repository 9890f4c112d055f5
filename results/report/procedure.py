"""What participants went through, in the sentences of a methods section."""

from collections.abc import Iterable, Iterator

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from experiments.design.frozen import FrozenDesign
from experiments.design.questions import Page
from experiments.design.value import FLAGS, Condition, ExclusionRules
from experiments.models import Study

NAMED_PANELS = ("prolific", "sona", "connect")
QUESTION_LEADS: dict[Page, str] = {"trial": "Each trial also asked", "background": "The background questions were"}


def procedure(study: Study, design: FrozenDesign) -> Iterator[str]:
    if study.panel in NAMED_PANELS:
        yield f"Participants were recruited through {study.get_panel_display()}."
    yield from _task(design)

    for page, lead in QUESTION_LEADS.items():
        if questions := design.questions_on(page):
            yield f"{lead} {listed(f'“{question.label}”' for question in questions)}."

    if len(design.conditions) > 1:
        named = "; ".join(f"{condition.name} ({_described(condition)})" for condition in design.conditions)
        yield f"Participants were assigned at random, in balanced numbers, to the conditions {named}."
    else:
        (condition,) = design.conditions
        yield f"For everybody: {_described(condition)}."

    if checks := design.block.attention_checks:
        yield f"{checks} attention check{pluralize(checks, ' was,s were')} mixed in and kept out of the results."
    yield _exclusions(design.exclusions)


def listed(words: Iterable[str]) -> str:
    return str(get_text_list(list(words), "and"))


def _task(design: FrozenDesign) -> Iterator[str]:
    block = design.block
    share = f"{block.machine_share}%"
    if len(design.quota.deck) > 1:
        share = f"on average {share}"
    yield f"After giving consent, each participant read {design.trial_type.describe_task(block.trials, share)}."

    where = " in every condition" if len(design.conditions) > 1 else ""
    yield (
        "Articles were drawn afresh for each person from those with the fewest judgments, in random order and never "
        f"twice from one story, with a target of {block.judgments} judgments each{where}."
    )
    if not design.trial_type.fixed_share:
        yield f"Participants were {'told' if block.tell_share else 'not told'} the share of machine articles."


def _described(condition: Condition) -> str:
    headlines = "shown where there were any" if condition.show_headline else "hidden"
    feedback = "feedback after each trial" if condition.feedback else "no feedback"
    return f"headlines {headlines}, {condition.practice_trials or 'no'} practice trials, {feedback}"


def _exclusions(rules: ExclusionRules) -> str:
    if not rules.exclude_for:
        return "No rule excluded anybody."

    limits = {
        "failed_checks": f" (more than {rules.allowed_failed_checks})",
        "speeding": f" (a median under {rules.speeding_seconds} s)",
        "left_tab": f" (on more than {rules.allowed_tab_leaves} trials)",
    }
    reasons = [FLAGS[flag].lower() + limits.get(flag, "") for flag in rules.exclude_for]
    return f"By rules fixed before opening, people were excluded for {listed(reasons)}."
