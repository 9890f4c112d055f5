"""One participant's way through the pages. Each step is taken once, whatever is sent twice."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from experiments.design import Design, cached_design
from experiments.exclusions import flags_for, is_excluded
from experiments.models import Participant, Trial
from experiments.places import QUIET_AFTER, QUIET_AFTER_WITHOUT_SCRIPT, recount

Stage, State = Participant.Stage, Participant.State
LONGEST_MS = 2**31 - 1


@dataclass
class Run:
    """The few columns that a page needs: building model instances would cost more than the page."""

    pk: int
    study_id: int
    opened_at: datetime
    purpose: str
    condition: str
    state: str
    stage: str
    step: int
    stepped_at: datetime
    token: str
    in_lab: bool
    link: str

    @classmethod
    def find(cls, slug: str, link: str) -> "Run | None":
        rows = Participant.objects.filter(Q(token=link) | Q(pass_token=link)).values_list(
            *("study__slug", "pk", "study_id", "study__opened_at", "study__purpose", "condition__name"),
            *("state", "stage", "step", "stepped_at", "token", "in_lab"),
        )
        return next((cls(*row[1:], link) for row in rows if row[0] == slug), None)  # type: ignore[call-arg]

    @property
    def design(self) -> Design:
        return cached_design(self.study_id, self.opened_at)

    @property
    def is_owner(self) -> bool:
        """A panel id can be guessed, so the link that it leads to only continues the run."""
        return self.link == self.token or self.in_lab

    @property
    def page(self) -> str:
        """What a form sends back, so that a stale one never answers a different page."""
        return f"{self.stage}-{self.step}"

    @property
    def practice_steps(self) -> int:
        return self.design.conditions[self.condition]["practice_trials"]

    @property
    def steps(self) -> int:
        return self.practice_steps + self.design.quota.trials + self.design.settings["attention_checks"]

    @property
    def trial(self) -> QuerySet[Trial]:
        return Trial.objects.filter(participant_id=self.pk, step=self.step)


def save_background(run: Run, answers: Mapping[str, Any], scripted: bool) -> None:
    if any(question.screens_out(answers.get(question.name)) for question in run.design.questions_on("background")):
        _move(run, scripted, background=answers, stage=Stage.END, state=State.SCREENED_OUT)
    else:
        _move(run, scripted, background=answers, stage=Stage.INSTRUCTIONS)


def go_on(run: Run, scripted: bool) -> None:
    """From the instructions or from feedback."""
    if run.stage == Stage.FEEDBACK and run.step == run.steps:
        _move(run, scripted, stage=Stage.END)
    else:
        _move(run, scripted, stage=Stage.TRIAL, step=run.step + (run.stage == Stage.FEEDBACK))


@transaction.atomic
def save_answer(run: Run, **answer: Any) -> None:
    last = run.step == run.steps
    feedback = run.step <= run.practice_steps or (
        run.design.conditions[run.condition]["feedback"] and run.trial.filter(expected="").exists()
    )
    following: dict[str, Any] = (
        {"stage": Stage.FEEDBACK} if feedback else {"stage": Stage.END} if last else {"step": run.step + 1}
    )
    if last:
        participant = Participant.objects.select_related("study").defer("study__design").get(pk=run.pk)
        participant.study.lock()
    if not _move(run, answer["page_ms"] is not None, **following):
        return
    elapsed = (timezone.now() - run.stepped_at).total_seconds()
    run.trial.update(server_ms=max(0, min(LONGEST_MS, round(1000 * elapsed))), **answer)
    if last:
        _finish(participant, run.design)


def give_sign_of_life(link: str) -> None:
    mine = Participant.objects.filter(Q(token=link) | Q(pass_token=link))
    mine.filter(state=State.RUNNING).update(present_until=timezone.now() + QUIET_AFTER)


def _move(run: Run, scripted: bool, **changes: Any) -> bool:
    """One conditional UPDATE: of a double click or two tabs, only the first finds the row still on this page."""
    now = timezone.now()
    until = now + (QUIET_AFTER if scripted else QUIET_AFTER_WITHOUT_SCRIPT)
    row = Participant.objects.filter(pk=run.pk, stage=run.stage, step=run.step)
    return bool(row.update(stepped_at=now, present_until=until, **changes))


def _finish(participant: Participant, design: Design) -> None:
    participant.refresh_from_db(fields=["ruling"])
    assert participant.started_at
    participant.state = State.FINISHED
    participant.seconds = (timezone.now() - participant.started_at).total_seconds()
    participant.flags = flags_for(list(participant.trials.all()), design.settings)
    participant.excluded = is_excluded(participant, design.settings)
    participant.save(update_fields=["state", "seconds", "flags", "excluded"])
    recount(participant, was_counted=False)
