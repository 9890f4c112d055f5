"""Flags on a finished run, the rules that turn them into an exclusion, and the researcher's last word."""

from collections.abc import Sequence
from statistics import median

from django.db import transaction

from experiments.assignment.places import recount
from experiments.design.value import FLAGS, ExclusionRules
from experiments.models import Participant, Trial
from whowrote.errors import Refusal


def flags_for(trials: Sequence[Trial], rules: ExclusionRules) -> list[str]:
    test = [trial for trial in trials if trial.position is not None]
    # The page's clock is finer, but only the server's is beyond the participant's reach.
    times = [min(known) for t in test if (known := [ms for ms in (t.page_ms, t.server_ms) if ms is not None])]
    failed = len([trial for trial in trials if trial.expected and trial.response != trial.expected])
    raised = {
        "failed_checks": failed > rules.allowed_failed_checks,
        "speeding": bool(times) and median(times) < 1000 * rules.speeding_seconds,
        "copying": any(trial.copied for trial in test),
        "left_tab": len([trial for trial in test if trial.left_tab]) > rules.allowed_tab_leaves,
        "translated": any(trial.translated for trial in test),
    }
    return [flag for flag in FLAGS if raised[flag]]


def is_excluded(participant: Participant, rules: ExclusionRules) -> bool:
    if participant.ruling:
        return participant.ruling == Participant.Ruling.EXCLUDE
    return bool(set(participant.flags) & set(rules.exclude_for))


@transaction.atomic
def overrule(participant: Participant, ruling: str, reason: str) -> None:
    """An empty ruling hands the person back to the study's rules."""
    if ruling and not reason.strip():
        raise Refusal("Give a reason. It is kept with the data.")
    participant.study.lock()
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update(no_key=True))
    was_counted = participant.is_counted
    participant.ruling, participant.ruling_reason = ruling, reason.strip() if ruling else ""
    participant.excluded = is_excluded(participant, participant.version.design.exclusions)
    participant.save(update_fields=["ruling", "ruling_reason", "excluded"])
    recount(participant, was_counted)
