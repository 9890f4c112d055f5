"""The answer in a sentence, and the methods paragraph, written from the results and the frozen design."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from detectors.models import IMPORTED
from experiments.design.questions import Page
from experiments.design.value import FLAGS
from results.analysis import Analysis
from results.display.tables import percent
from whowrote.articles.languages import language_name
from whowrote.articles.models import Generator, Snapshot
from whowrote.articles.text.recipe import HUMAN

SAMPLING = ("temperature", "top_p", "frequency_penalty", "presence_penalty", "max_tokens")
PROMPTS = {"headline": "their headlines", "opening": "their human openings", "rewrite": "the human texts"}
INCLUDED = {
    "counted": "finishers who were not excluded",
    "finished": "all finishers",
    "everybody": "all runs, unfinished ones too",
}


def headline(results: Mapping[str, Any]) -> str:
    rows = [row for row in results["judges"] if row["balanced_accuracy"] is not None]
    humans = next((row for row in rows if row["kind"] == "humans"), None)
    detectors = [row for row in rows if row["kind"] == "detector"]
    best = max(detectors, key=lambda row: row["balanced_accuracy"], default=None)
    named = best and (
        f"The best of {len(detectors)} detectors, {best['name']}," if detectors[1:] else f"The detector {best['name']}"
    )
    detector = f" {named} reaches {percent(best['balanced_accuracy'])}." if best else ""
    if "answers" not in results:
        return f"{detector[1:-1]} balanced accuracy." if best else "No detector has scored all of the test split yet."
    excluded = _excluded(results["flagged"])
    if not results["answers"]:
        return (excluded.strip() or "Nobody has finished yet.") + detector
    if not humans:
        return f"There are too few answers for a result yet.{_flagged(results['flagged'])}{excluded}{detector}"
    people = results["participants"]
    sentence = (
        f"{people:,} participant{pluralize(people)} told human from machine text with "
        f"{percent(humans['balanced_accuracy'])} balanced accuracy"
    )
    if interval := humans["balanced_accuracy_interval"]:
        verdict = (
            "better than chance"
            if interval[0] > 0.5
            else "worse than chance"
            if interval[1] < 0.5
            else "which cannot be told from chance"
        )
        sentence += f"{_interval(interval)}, {verdict}"
    return f"{sentence}.{_flagged(results['flagged'])}{excluded}{detector}"


def _interval(interval: Sequence[float] | None) -> str:
    return f" (95% interval {percent(interval[0])} to {percent(interval[1])})" if interval else ""


def _flagged(flagged: Mapping[str, Any]) -> str:
    """How many of the result's people raised a flag, and the figure without them."""
    number, others = flagged["participants"], flagged["without"]
    if not number:
        return ""
    reasons = ", ".join(f"{count:,} for {FLAGS.get(flag, flag).lower()}" for flag, count in flagged["by_flag"].items())
    if not others["participants"]:
        outcome = "which leaves nobody for a figure without them"
    elif others["balanced_accuracy"] is None:
        outcome = "which leaves too few answers for a figure without them"
    else:
        outcome = (
            f"and without them the figure is {percent(others['balanced_accuracy'])}"
            f"{_interval(others['balanced_accuracy_interval'])}"
        )
    people = number + others["participants"]
    return f" {number:,} of the {people:,} {pluralize(number, 'was,were')} flagged ({reasons}), {outcome}."


def _excluded(flagged: Mapping[str, Any]) -> str:
    number, with_flags = flagged["excluded"], flagged["excluded_and_flagged"]
    if not number:
        return ""
    among = f", {with_flags:,} of them flagged" if with_flags else ""
    return f" The results leave out {number:,} excluded finisher{pluralize(number)}{among}."


def methods(analysis: Analysis) -> list[str]:
    study, design = analysis.study, analysis.design
    imported, everybody = study.participants.exclude(imported_as="").count(), study.participants.count()
    judged = set(analysis.humans.item.tolist())
    rows = [row for index, row in enumerate(analysis.subjects.rows) if index in judged or not judged]
    keys = {text.key: text.source for row in rows for text in row.texts}
    sources = Counter(keys.values())
    humans = sources.pop("human", 0)
    text = [
        f"The results are on {humans:,} human and {sources.total():,} machine articles in "
        f"{language_name(design.articles_language)}.",
        *_authors(analysis.snapshots(), keys),
    ]
    if imported:
        text.append(
            f"The answers of {imported:,} participants were collected elsewhere and imported, so whowrote "
            "does not know their procedure."
        )
    if not imported or imported < everybody:
        text += _procedure(analysis)
    if design.overruled:
        text.append(
            f"The audit found giveaways of form ({'; '.join(design.overruled.findings)}). The researcher "
            f"opened the study all the same: “{design.overruled.reason}”"
        )
    if design.block.selected_against:
        text.append(
            f"The machine articles were selected from those that fooled the detector {design.block.selected_against}."
        )
    rulings = Counter(study.participants.exclude(ruling="").values_list("ruling", flat=True))
    for ruling, number in sorted(rulings.items()):
        text.append(f"The researcher {ruling}d {number:,} participant{pluralize(number)} by an individual ruling.")
    for run in (detector.run for detector in analysis.detectors):
        models = f", with {_listed(list(run.revisions))}" if run.revisions else ""
        origin = "was scored elsewhere" if run.method == IMPORTED else f"is whowrote's method {run.method}{models}"
        text.append(f"The detector {run.name} {origin}.")
    statistics = (
        f"Results are on {INCLUDED[analysis.view.include]}. Detectors were scored on exactly the texts that "
        "participants judged. A tied majority and a score of exactly 0.5 count as half right. "
        "Intervals are Wilson intervals at the effective sample size under two-way cluster-robust variance, "
        "by participant and by "
        f"story. The design was frozen on {study.opened_at:%Y-%m-%d}, with the SHA-256 hash {study.design_hash}."
    )
    return [" ".join(text), statistics]


def _authors(snapshots: QuerySet[Snapshot], keys: Container[str]) -> Iterator[str]:
    """A sentence for each generator of the texts with these keys. One source may hold several."""
    rows = snapshots.exclude(source=HUMAN).order_by("source", "generator").values_list("key", "source", "generator")
    counts = Counter((source, generator) for key, source, generator in rows if key in keys)
    generators = Generator.objects.in_bulk([generator for _, generator in counts if generator])
    for (source, generator), number in counts.most_common():
        if generator:
            yield _written_here(generators[generator], source, number)
        elif source != "machine" or len(counts) > 1:
            yield f"{number:,} of them ({source}) {pluralize(number, 'was,were')} written elsewhere and imported."


def _written_here(generator: Generator, source: str, number: int) -> str:
    used = generator.settings
    sampling = [f"{name.replace('_', ' ')} {used[name]:g}" for name in SAMPLING if used.get(name) is not None]
    return (
        f"{generator.model} wrote {number:,} of them ({source}) from {PROMPTS[used['prompt']]}, with "
        f"{_listed(sampling) or 'default sampling'}."
    )


def _procedure(analysis: Analysis) -> list[str]:
    design = analysis.design
    given, conditions = design.settings(), design.conditions
    varied = "on average " if len(design.quota.deck) > 1 else ""
    task = design.trial_type.describe_task(design.block.trials, f"{varied}{design.block.machine_share}%")
    text = [
        f"After giving consent, each participant read {task}.",
        "Articles were drawn afresh for each person from those with the fewest judgments, in random order "
        "and never twice from one "
        f"story, with a target of {given['judgments']} judgments each{' in every condition' * (len(conditions) > 1)}.",
    ]
    if analysis.study.panel in ("prolific", "sona", "connect"):
        text.insert(0, f"Participants were recruited through {analysis.study.get_panel_display()}.")
    if not design.trial_type.fixed_share:
        text.append(f"Participants were {'' if given['tell_share'] else 'not '}told the share of machine articles.")
    leads: dict[Page, str] = {"trial": "Each trial also asked", "background": "The background questions were"}
    for page, words in leads.items():
        if names := [f"“{question.label}”" for question in design.questions_on(page)]:
            text.append(f"{words} {_listed(names)}.")
    described = [
        f"headlines {'shown where there were any' if own.show_headline else 'hidden'}, "
        f"{own.practice_trials or 'no'} practice "
        f"trials, {'feedback after each trial' if own.feedback else 'no feedback'}"
        for own in conditions
    ]
    named = "; ".join(f"{own.name} ({words})" for own, words in zip(conditions, described, strict=True))
    text.append(
        f"Participants were assigned at random, in balanced numbers, to the conditions {named}."
        if described[1:]
        else f"For everybody: {described[0]}."
    )
    if checks := given["attention_checks"]:
        text.append(f"{checks} attention check{pluralize(checks, ' was,s were')} mixed in and kept out of the results.")
    limits = {
        "failed_checks": f" (more than {given['allowed_failed_checks']})",
        "speeding": f" (a median under {given['speeding_seconds']} s)",
        "left_tab": f" (on more than {given['allowed_tab_leaves']} trials)",
    }
    rules = [FLAGS[flag].lower() + limits.get(flag, "") for flag in given["exclude_for"]]
    return [
        *text,
        f"By rules fixed before opening, people were excluded for {_listed(rules)}."
        if rules
        else "No rule excluded anybody.",
    ]


def _listed(words: list[str]) -> str:
    return str(get_text_list(list(words), "and"))
