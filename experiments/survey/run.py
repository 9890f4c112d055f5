"""One participant's way through the pages. Each step is taken once, whatever is sent twice."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from experiments.answers.exclusions import flags_for, is_excluded
from experiments.assignment.places import QUIET_AFTER, QUIET_AFTER_WITHOUT_SCRIPT, recount
from experiments.design.frozen import Course, FrozenDesign
from experiments.design.questions import Value
from experiments.models import Participant
from experiments.models.study import design_with_hash
from experiments.survey import queries
from whowrote.articles.text.recipe import HUMAN

Stage, State = Participant.Stage, Participant.State
LONGEST_MS = 2**31 - 1


class PageText(NamedTuple):
    key: str
    source: str
    headline: str
    subheading: str
    body: str
    given: int

    @property
    def is_machine(self) -> bool:
        return self.source != HUMAN


class Signals(NamedTuple):
    """What the page's script measured. Without it, each is None."""

    page_ms: int | None
    copied: bool | None
    left_tab: bool | None
    translated: bool | None

    @property
    def scripted(self) -> bool:
        return self.page_ms is not None


@dataclass
class Run:
    """The few columns that a page needs: building model instances would cost more than the page."""

    # In the order of FIND_RUN.
    pk: int
    purpose: str
    design_hash: str
    condition: str
    state: str
    stage: str
    step: int
    stepped_at: datetime
    token: str
    in_lab: bool
    expected: str | None
    """The response that the current trial asks for, if it is an attention check."""
    response: str | None

    link: str
    texts: list[PageText]

    @classmethod
    def find(cls, slug: str, link: str) -> "Run | None":
        rows = queries.read(queries.FIND_RUN, slug=slug, link=link)
        if not rows:
            return None
        text_columns = len(PageText._fields)
        texts = [PageText(*row[-text_columns:]) for row in rows if row[-1] is not None]
        return cls(*rows[0][:-text_columns], link=link, texts=texts)  # type: ignore[misc]

    @property
    def design(self) -> FrozenDesign:
        return design_with_hash(self.design_hash)

    @property
    def course(self) -> Course:
        return self.design.courses[self.condition]

    @property
    def is_owner(self) -> bool:
        """A panel id can be guessed, so the link that it leads to only continues the run."""
        return self.link == self.token or self.in_lab

    @property
    def is_check(self) -> bool:
        return bool(self.expected)

    @property
    def page(self) -> str:
        """What a form sends back, so that a stale one never answers a different page."""
        return f"{self.stage}-{self.step}"

    def milliseconds_on_page(self) -> int:
        # SQLite gives a time without its zone.
        since = self.stepped_at if self.stepped_at.tzinfo else self.stepped_at.replace(tzinfo=UTC)
        return max(0, min(LONGEST_MS, round(1000 * (timezone.now() - since).total_seconds())))


@transaction.atomic
def save_background(run: Run, answers: Mapping[str, Value], scripted: bool) -> None:
    questions = run.design.questions_on("background")
    if any(question.screens_out(answers.get(question.name)) for question in questions):
        stage, state = Stage.END, State.SCREENED_OUT
    else:
        stage, state = Stage.INSTRUCTIONS, State.RUNNING
    if _move(run, stage, run.step, scripted):
        Participant.objects.filter(pk=run.pk).update(background=answers, state=state)


def go_on(run: Run, scripted: bool) -> None:
    """From the instructions or from feedback."""
    if run.stage == Stage.INSTRUCTIONS:
        _move(run, Stage.TRIAL, run.step, scripted)
    else:
        _move_past_trial(run, scripted)


@transaction.atomic
def save_answer(run: Run, response: str, details: dict[str, Value], signals: Signals) -> None:
    course = run.course
    finisher = None
    if run.step == course.steps:
        finisher = Participant.objects.select_related("study").defer("study__stored_design").get(pk=run.pk)
        finisher.study.lock()

    block, _ = course.at(run.step)
    if block.feedback and not run.is_check:
        moved = _move(run, Stage.FEEDBACK, run.step, signals.scripted)
    else:
        moved = _move_past_trial(run, signals.scripted)
    if not moved:
        return

    answer = {"response": response, "details": details, "server_ms": run.milliseconds_on_page()}
    queries.write(queries.SAVE_ANSWER, pk=run.pk, step=run.step, **answer, **signals._asdict())
    if finisher:
        _finish(finisher, run.design)


def give_sign_of_life(link: str) -> None:
    queries.write(queries.STAY_PRESENT, link=link, until=timezone.now() + QUIET_AFTER)


def _move_past_trial(run: Run, scripted: bool) -> bool:
    if run.step == run.course.steps:
        return _move(run, Stage.END, run.step, scripted)
    return _move(run, Stage.TRIAL, run.step + 1, scripted)


def _move(run: Run, stage: str, step: int, scripted: bool) -> bool:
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


def _finish(participant: Participant, design: FrozenDesign) -> None:
    participant.refresh_from_db(fields=["ruling"])
    assert participant.started_at
    participant.state = State.FINISHED
    participant.seconds = (timezone.now() - participant.started_at).total_seconds()
    participant.flags = flags_for(list(participant.trials.all()), design.exclusions)
    participant.excluded = is_excluded(participant, design.exclusions)
    participant.save(update_fields=["state", "seconds", "flags", "excluded"])
    recount(participant, was_counted=False)
