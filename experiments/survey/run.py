"""One participant's way through the pages. Each step is taken once, whatever is sent twice."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from experiments.answers.exclusions import flags_for, is_excluded
from experiments.assignment.places import QUIET_AFTER, QUIET_AFTER_WITHOUT_SCRIPT, recount
from experiments.design.frozen import Design, cached_design
from experiments.models import Participant
from experiments.survey import queries

Stage, State = Participant.Stage, Participant.State
LONGEST_MS = 2**31 - 1


@dataclass
class Run:
    """The few columns that a page needs: building model instances would cost more than the page."""

    link: str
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
    trial: list[Any]
    """The current one, as FIND_RUN gives it."""

    @classmethod
    def find(cls, slug: str, link: str) -> "Run | None":
        row = queries.read(queries.FIND_RUN, slug=slug, link=link)
        own: list[Any] = [link, *row[:11], row[11:]]
        return cls(*own) if row else None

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


@transaction.atomic
def save_background(run: Run, answers: Mapping[str, Any], scripted: bool) -> None:
    out = any(question.screens_out(answers.get(question.name)) for question in run.design.questions_on("background"))
    if _move(run, scripted, Stage.END if out else Stage.INSTRUCTIONS, run.step):
        Participant.objects.filter(pk=run.pk).update(
            background=answers, state=State.SCREENED_OUT if out else State.RUNNING
        )


def go_on(run: Run, scripted: bool) -> None:
    """From the instructions or from feedback."""
    _move(run, scripted, *((Stage.TRIAL, run.step) if run.stage == Stage.INSTRUCTIONS else _after_trial(run)))


@transaction.atomic
def save_answer(run: Run, **answer: Any) -> None:
    taught = run.design.conditions[run.condition]["feedback"]
    # An attention check expects an answer, and gets no feedback.
    feedback = run.step <= run.practice_steps or (taught and not run.trial[0])
    if last := run.step == run.steps:
        participant = Participant.objects.select_related("study").defer("study__design").get(pk=run.pk)
        participant.study.lock()
    if not _move(run, answer["page_ms"] is not None, *((Stage.FEEDBACK, run.step) if feedback else _after_trial(run))):
        return
    elapsed = round(1000 * (timezone.now() - run.stepped_at).total_seconds())
    queries.write(queries.SAVE_ANSWER, pk=run.pk, step=run.step, server_ms=max(0, min(LONGEST_MS, elapsed)), **answer)
    if last:
        _finish(participant, run.design)


def give_sign_of_life(link: str) -> None:
    queries.write(queries.STAY_PRESENT, link=link, until=timezone.now() + QUIET_AFTER)


def _after_trial(run: Run) -> tuple[str, int]:
    return (Stage.END, run.step) if run.step == run.steps else (Stage.TRIAL, run.step + 1)


def _move(run: Run, scripted: bool, stage: str, step: int) -> bool:
    """One conditional UPDATE: of a double click or two tabs, only the first finds the row still on this page."""
    now = timezone.now()
    until = now + (QUIET_AFTER if scripted else QUIET_AFTER_WITHOUT_SCRIPT)
    return queries.write(
        queries.MOVE_ON,
        pk=run.pk,
        stage=run.stage,
        step=run.step,
        new_stage=str(stage),
        new_step=step,
        now=now,
        until=until,
    )


def _finish(participant: Participant, design: Design) -> None:
    participant.refresh_from_db(fields=["ruling"])
    assert participant.started_at
    participant.state = State.FINISHED
    participant.seconds = (timezone.now() - participant.started_at).total_seconds()
    participant.flags = flags_for(list(participant.trials.all()), design.settings)
    participant.excluded = is_excluded(participant, design.settings)
    participant.save(update_fields=["state", "seconds", "flags", "excluded"])
    recount(participant, was_counted=False)
