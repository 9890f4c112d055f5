import secrets

from django.db import models
from django.utils import timezone

from experiments.models.item import Item
from experiments.models.study import Arm, Study, Version
from whowrote.projects.models import ProjectRows

ERASED = "erased "
"""With the pseudonym, what stands in place of an imported id once the panel ids are erased."""


def new_token() -> str:
    return secrets.token_hex(16)


def new_pseudonym() -> str:
    return "p" + secrets.token_hex(6)


class ParticipantQuerySet(ProjectRows):
    path_to_project = "study__pool__project"

    def counted(self) -> "ParticipantQuerySet":
        return self.filter(state=Participant.State.FINISHED, excluded=False)

    def present(self) -> "ParticipantQuerySet":
        return self.filter(state=Participant.State.RUNNING, excluded=False, present_until__gt=timezone.now())


class Participant(models.Model):
    class State(models.TextChoices):
        RUNNING = "running", "Unfinished"
        FINISHED = "finished"
        SCREENED_OUT = "screened_out"
        WITHDRAWN = "withdrawn"

    class Stage(models.TextChoices):
        BACKGROUND = "background"
        INSTRUCTIONS = "instructions"
        TRIAL = "trial"
        FEEDBACK = "feedback"
        END = "end"

    class Ruling(models.TextChoices):
        INCLUDE = "include"
        EXCLUDE = "exclude"

    study = models.ForeignKey(Study, models.RESTRICT, related_name="participants")
    version = models.ForeignKey(Version, models.RESTRICT, related_name="participants")
    condition = models.ForeignKey(Arm, models.RESTRICT, related_name="participants")
    pseudonym = models.CharField(max_length=20, default=new_pseudonym)
    token = models.CharField(max_length=32, unique=True, default=new_token, help_text="Their secret link.")
    pass_token = models.CharField(
        max_length=32, unique=True, default=new_token, help_text="A link that only continues."
    )
    panel_id = models.CharField(max_length=200, blank=True)
    imported_as = models.CharField(max_length=200, blank=True)
    seed = models.BigIntegerField(null=True)
    machine_trials = models.PositiveIntegerField(default=0)
    consent_version = models.CharField(max_length=12, blank=True)
    device = models.CharField(max_length=10, blank=True)
    in_lab = models.BooleanField(default=False)
    background = models.JSONField(default=dict)
    order_known = models.BooleanField(
        default=True, help_text="If not, the positions of their trials only number the rows of an imported file."
    )

    state = models.CharField(max_length=15, choices=State, default=State.RUNNING)
    state_inferred = models.BooleanField(
        default=False, help_text="Their file gave no status, so the number of their answers decides it."
    )
    stage = models.CharField(max_length=15, choices=Stage, default=Stage.BACKGROUND)
    step = models.PositiveIntegerField(default=1)
    started_at = models.DateTimeField(null=True)
    stepped_at = models.DateTimeField(null=True)
    present_until = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True, help_text="From consent to the last answer.")
    withdrew_after_finishing = models.BooleanField(default=False)

    flags = models.JSONField(default=list)
    excluded = models.BooleanField(default=False)
    ruling = models.CharField(max_length=10, choices=Ruling, blank=True)
    ruling_reason = models.TextField("reason", blank=True)

    objects = ParticipantQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "pseudonym"], name="one_run_per_pseudonym"),
            models.UniqueConstraint(
                fields=["study", "panel_id"], condition=~models.Q(panel_id=""), name="one_run_per_panel_id"
            ),
            models.UniqueConstraint(
                fields=["study", "imported_as"],
                condition=~models.Q(imported_as=""),
                name="one_run_per_imported_id",
            ),
        ]
        # It holds all that an arrival counts, and nothing that a trial changes: PostgreSQL would then have to
        # write to every index of the row.
        indexes = [
            models.Index(fields=["study", "state", "condition", "machine_trials", "excluded", "ruling"], name="census")
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def is_counted(self) -> bool:
        return self.state == Participant.State.FINISHED and not self.excluded

    @property
    def status(self) -> str:
        return status_of(self.state, self.excluded)


def status_of(state: str, excluded: bool) -> str:
    return "unfinished" if state == "running" else "excluded" if excluded and state == "finished" else state


class TrialQuerySet(models.QuerySet["Trial"]):
    def counted(self) -> "TrialQuerySet":
        """Neither practice nor attention checks."""
        return self.filter(position__isnull=False)

    def answered(self) -> "TrialQuerySet":
        return self.counted().exclude(response="")


class Trial(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="trials", db_index=False)
    step = models.PositiveIntegerField(help_text="Its place among all of the person's pages with a text.")
    position = models.PositiveIntegerField(
        null=True, help_text="Its place among test trials. Empty for practice and checks."
    )
    item = models.ForeignKey(Item, models.RESTRICT, null=True, related_name="trials")
    expected = models.CharField(max_length=50, blank=True, help_text="The response that an attention check asks for.")

    response = models.CharField(max_length=50, blank=True, help_text="In the terms of its trial type.")
    details = models.JSONField(default=dict, help_text="The answers to the other trial questions.")
    # Each of these five is empty where nobody measured it.
    page_ms = models.PositiveIntegerField(null=True)
    server_ms = models.PositiveIntegerField(null=True)
    copied = models.BooleanField(null=True)
    left_tab = models.BooleanField(null=True)
    translated = models.BooleanField(null=True)

    objects = TrialQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "step"], name="one_trial_per_step"),
            models.UniqueConstraint(fields=["participant", "item"], name="an_item_once_per_person"),
        ]

    def __str__(self) -> str:
        return f"{self.participant}, step {self.step}"


class FullDownload(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="full_downloads")
    who = models.CharField(max_length=200)
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.who}, {self.at:%Y-%m-%d %H:%M} UTC"
