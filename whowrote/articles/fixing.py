"""Trying the audit's fixes, applying them and undoing them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from whowrote.articles.auditing import Audit, audit_pool, is_at_hand, kept_for, kept_outcome
from whowrote.articles.models import Pool
from whowrote.articles.preparing import describe_pool, prepare_pool
from whowrote.articles.splitting import join_splits, undo_joining
from whowrote.articles.text.audit import earliest_splits
from whowrote.articles.text.changes import Changes, compare
from whowrote.articles.text.fixes import Fix
from whowrote.articles.text.preparation import prepare
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress

EVERYTHING = "all"
FIX_NAMES = [EVERYTHING, *(fix.value for fix in Fix)]
NO_FURTHER_FIX = (
    "No further fix can remove what remains. Edit those texts or leave them out, or remove more of each opening or a "
    "stock phrase with prepare --opening-words or --stock-phrase."
)
CUTTING = (Fix.FIRST_SENTENCES, Fix.LAST_SENTENCES, Fix.LENGTHS)


@dataclass
class Forecast:
    """What some fixes would do. Nothing has been changed."""

    fixes: list[Fix]
    changes: Changes
    remaining: list[str]
    """What the audit would find afterwards."""

    def lines(self) -> list[str]:
        remaining = "; ".join(self.remaining) or "nothing"
        if not self.fixes:
            return [NO_FURTHER_FIX]
        return [
            *(f"{fix.does} ({fix})." for fix in self.fixes),
            str(self.changes),
            f"The audit then finds {remaining}.",
        ]


def fixes_in_force(pool: Pool) -> list[Fix]:
    fixes = [Fix(name) for name in pool.fixes]
    if pool.articles.exclude(former_split="").exists():
        fixes.append(Fix.SPLITS)
    return fixes


def forecast(pool: Pool, names: Sequence[str]) -> Forecast:
    return kept_outcome(kept_for(pool, *names), Forecast, lambda: _forecast(pool, names))


def forecast_or_job(pool: Pool, names: Sequence[str]) -> Forecast | Job:
    """For a request, which must not wait. A worker tries the fixes on a large pool."""
    _check(names)
    if is_at_hand(pool, *names):
        return forecast(pool, names)
    return create_job("forecast", f"Try the fixes on {pool}", pool, names=list(names))


def run_forecast(progress: Progress, names: list[str]) -> str:
    progress.report(0.1, "Trying the fixes")
    return " ".join(["Nothing has been changed yet.", *forecast(progress.job.pool, names).lines()])


def start_fixing(pool: Pool, names: Sequence[str]) -> Job:
    _check(names)
    return create_job("fix", f"Fix {pool}", pool, names=list(names))


def run_fixing(progress: Progress, names: list[str]) -> str:
    pool = progress.job.pool
    progress.report(0, "Trying the fixes")
    fixes = forecast(pool, names).fixes
    before = pool.articles.texts()
    if Fix.SPLITS in fixes:
        join_splits(pool)
    prepare_pool(pool, fixes=_standing(pool, fixes), tick=lambda share: progress.report(share, "Fixing"))
    return f"{compare(before, pool.articles.texts())} {describe_pool(pool)}"


def start_undoing(pool: Pool, names: Sequence[str]) -> Job:
    _check(names)
    undone = [fix for fix in fixes_in_force(pool) if fix in names or EVERYTHING in names]
    if not undone:
        in_force = ", ".join(fixes_in_force(pool)) or "none"
        raise Refusal(f"There is nothing to undo. The fixes in force are: {in_force}.")
    return create_job("undo", f"Undo fixes on {pool}", pool, names=undone)


def run_undoing(progress: Progress, names: list[str]) -> str:
    pool = progress.job.pool
    before = pool.articles.texts()
    if Fix.SPLITS in names:
        undo_joining(pool)
    kept = [fix for fix in pool.fixes if fix not in names]
    prepare_pool(pool, fixes=kept, tick=lambda share: progress.report(share, "Undoing"))
    return f"{compare(before, pool.articles.texts())} {describe_pool(pool)}"


def _forecast(pool: Pool, names: Sequence[str]) -> Forecast:
    """A fix can uncover another cue, as mending characters does curly quotes. Fixing everything goes on to those."""
    before = pool.articles.texts()
    if EVERYTHING in names:
        fixes = _gentlest(_new(pool, audit_pool(pool).fixes))
    else:
        fixes = _new(pool, [Fix(name) for name in dict.fromkeys(names)])
    while True:
        texts = before
        if Fix.SPLITS in fixes:
            splits = earliest_splits(before)
            texts = [replace(text, split=splits[text.story]) for text in before]
        recipe = replace(pool.recipe, fixes=tuple(_standing(pool, fixes)))
        after = prepare(texts, recipe, pool.language)
        found = Audit.of(after, recipe, pool.language)
        further = [fix for fix in _new(pool, found.fixes) if fix not in fixes]
        if EVERYTHING not in names or not further:
            return Forecast(fixes, compare(before, after), found.lines())
        fixes += _gentlest(further)


def _gentlest(fixes: list[Fix]) -> list[Fix]:
    """Those that cut every text wait their turn: a stock opening may only be a preamble, which has its own fix."""
    return [fix for fix in fixes if fix not in CUTTING] or fixes[:1]


def _new(pool: Pool, fixes: Sequence[Fix]) -> list[Fix]:
    return [fix for fix in fixes if fix not in pool.fixes]


def _standing(pool: Pool, fixes: Sequence[Fix]) -> list[str]:
    """The pool's fixes with these. Joining splits is done once, and is no part of the recipe."""
    return [*pool.fixes, *(fix.value for fix in _new(pool, fixes) if fix != Fix.SPLITS)]


def _check(names: Sequence[str]) -> None:
    if not names or set(names) - set(FIX_NAMES):
        raise Refusal(f"Name a fix among these: {', '.join(FIX_NAMES)}.")
