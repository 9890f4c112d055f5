"""The answer in a few sentences, which open the page, the report and the command's text."""

from collections.abc import Sequence

from django.template.defaultfilters import pluralize

from experiments.design.value import FLAGS
from results.analysis import Analysis, PoolAnalysis
from results.analysis.flagged import FlagCounts, FlaggedPeople
from results.analysis.judge_rows import JudgeRow
from results.analysis.leaderboard import Leaderboard
from results.analysis.side_by_side import SideBySide
from results.evidence.judges import DETECTOR, HUMANS
from results.report.numbers import percent
from results.statistics.estimates import Interval, Measure


def study_headline(analysis: Analysis) -> str:
    rows = analysis.findings(SideBySide).judges
    flagged = analysis.findings(FlaggedPeople).flagged
    humans = next(row.performance for row in rows if row.kind == HUMANS)

    if humans.n:
        people = len(analysis.evidence.people)
        sentences = [_people(people, humans.balanced_accuracy), _flagged(flagged), _excluded(flagged)]
    else:
        sentences = [_excluded(flagged) or "Nobody has finished yet."]
    if detector := _best_detector(rows):
        sentences.append(f"{detector}.")
    return " ".join(sentence for sentence in sentences if sentence)


def pool_headline(analysis: PoolAnalysis) -> str:
    if detector := _best_detector(analysis.findings(Leaderboard).judges):
        return f"{detector} balanced accuracy."
    return "No detector has scored all of the test split yet."


def _people(number: int, balanced: Measure) -> str:
    if balanced.value is None:
        return "There are too few answers for a result yet."

    sentence = (
        f"{number:,} participant{pluralize(number)} told human from machine text with "
        f"{percent(balanced.value)} balanced accuracy{_in_brackets(balanced.interval)}"
    )
    if balanced.interval is None:
        return f"{sentence}."
    low, high = balanced.interval
    if low > 0.5:
        return f"{sentence}, better than chance."
    if high < 0.5:
        return f"{sentence}, worse than chance."
    return f"{sentence}, which cannot be told from chance."


def _best_detector(rows: Sequence[JudgeRow]) -> str:
    """A sentence without its end, or nothing."""
    reached = {}
    for row in rows:
        if row.kind == DETECTOR and row.performance.balanced_accuracy.value is not None:
            reached[row.name] = row.performance.balanced_accuracy.value
    if not reached:
        return ""

    best = max(reached, key=lambda name: reached[name])
    named = f"The best of {len(reached)} detectors, {best}," if len(reached) > 1 else f"The detector {best}"
    return f"{named} reaches {percent(reached[best])}"


def _flagged(flagged: FlagCounts) -> str:
    """How many of the result's people raised a flag, and the figure without them."""
    number, others = flagged.participants, flagged.without
    if not number:
        return ""

    balanced = others.balanced_accuracy
    if not others.participants:
        outcome = "which leaves nobody for a figure without them"
    elif balanced.value is None:
        outcome = "which leaves too few answers for a figure without them"
    else:
        outcome = f"and without them the figure is {percent(balanced.value)}{_in_brackets(balanced.interval)}"

    reasons = ", ".join(f"{count:,} for {FLAGS.get(flag, flag).lower()}" for flag, count in flagged.by_flag.items())
    people = number + others.participants
    return f"{number:,} of the {people:,} {pluralize(number, 'was,were')} flagged ({reasons}), {outcome}."


def _excluded(flagged: FlagCounts) -> str:
    if not flagged.excluded:
        return ""
    among = f", {flagged.excluded_and_flagged:,} of them flagged" if flagged.excluded_and_flagged else ""
    return f"The results leave out {flagged.excluded:,} excluded finisher{pluralize(flagged.excluded)}{among}."


def _in_brackets(interval: Interval) -> str:
    if interval is None:
        return ""
    low, high = interval
    return f" (95% interval {percent(low)} to {percent(high)})"
