from functools import lru_cache

from django.core.validators import MaxValueValidator, RegexValidator, URLValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from experiments.design.frozen import FrozenDesign
from experiments.design.questions import NAME_LENGTH
from experiments.design.value import Design, random_seed
from whowrote.articles.models import Pool
from whowrote.errors import Refusal
from whowrote.names import find_named
from whowrote.options import as_plain, parse
from whowrote.projects.models import ProjectRows

SLUG_HELP = "It appears in the participants' link, so use only letters, digits and hyphens, as in first-study."


def new_seed() -> int:
    """The first migration names this."""
    return random_seed()


class StudyQuerySet(ProjectRows["Study"]):
    pass


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Purpose(models.TextChoices):
        REAL = "real"
        PREVIEW = "preview"
        REHEARSAL = "rehearsal"

    class Panel(models.TextChoices):
        OPEN = "open", "An open link"
        PROLIFIC = "prolific", "Prolific"
        SONA = "sona", "SONA"
        CONNECT = "connect", "CloudResearch Connect"
        OTHER = "other", "Another panel"

    slug = models.CharField(
        "name",
        max_length=100,
        unique=True,
        help_text=SLUG_HELP,
        validators=[RegexValidator(r"\A[A-Za-z0-9_-]+\Z", SLUG_HELP)],
    )
    pool = models.ForeignKey(Pool, models.PROTECT, related_name="studies")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    closed_itself = models.BooleanField(default=False)
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.REAL)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="stand_ins")
    created_at = models.DateTimeField("created", auto_now_add=True)

    stored_design = models.JSONField(default=dict, editable=False, help_text="As the researcher wrote it.")

    panel = models.CharField(max_length=10, choices=Panel, default=Panel.OPEN)
    id_parameter = models.SlugField(
        blank=True, help_text="The link parameter with the panel id. Empty: the panel's usual one."
    )
    participant_cap = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="Finishers plus people still there. Empty: a quarter above the need."
    )
    invitations = models.PositiveIntegerField(
        "one-time links",
        default=0,
        validators=[MaxValueValidator(100_000)],
        help_text="Above 0, only these links let people in.",
    )
    spent_invitations = models.JSONField(default=list, editable=False, help_text="Used links whose ids were erased.")
    barred = models.ManyToManyField("self", symmetrical=False, blank=True, verbose_name="bar people who took")

    opened_at = models.DateTimeField(null=True)

    objects = StudyQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "studies"
        ordering = ["-id"]
        permissions = [
            ("view_results", "Can see results and anonymised exports"),
            ("export_full", "Can download data that is not anonymised"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(state="draft") | models.Q(opened_at__isnull=False),
                name="opened_means_frozen",
            )
        ]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @classmethod
    def named(cls, slug: str) -> "Study":
        studies = cls.objects.exclude(purpose=cls.Purpose.PREVIEW)
        return find_named(studies, slug, field="slug", if_none="Create one first.")

    @property
    def is_draft(self) -> bool:
        return self.state == Study.State.DRAFT

    @property
    def design(self) -> Design:
        """What can be edited while it is a draft. Participants and results go by its versions."""
        return parse(Design, self.stored_design)

    @design.setter
    def design(self, design: Design) -> None:
        self.stored_design = as_plain(design)

    @property
    def design_hash(self) -> str:
        return self.latest_version().hash if self.opened_at else ""

    def latest_version(self) -> "Version":
        versions = list(self.versions.all())
        if not versions:
            raise Refusal(f"{self} is a draft. Open it, or import answers, first.")
        return versions[-1]

    def lock(self) -> None:
        """Arrivals, finishes and exclusions take turns. Always taken before a participant's row."""
        rows = Study.objects.select_for_update(no_key=True).filter(pk=self.pk)
        self.state, self.closed_itself = rows.values_list("state", "closed_itself").get()


class VersionManager(models.Manager["Version"]):
    def get_queryset(self) -> models.QuerySet["Version"]:
        """The hash is nearly always enough, since it leads to the parsed design."""
        return super().get_queryset().defer("stored_design", "document")


class Version(models.Model):
    """A study's design as it was frozen. It is written once, and never changed."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    stored_design = models.JSONField()
    document = models.TextField(help_text="The design as a file, in the format of its day.")
    hash = models.CharField(max_length=64, db_index=True, help_text="The document's SHA-256.")
    reason = models.TextField(blank=True, help_text="Why it differs from the version before.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = VersionManager()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.study}, version {self.number}"

    @property
    def design(self) -> FrozenDesign:
        return design_with_hash(self.hash)


@lru_cache(maxsize=64)
def design_with_hash(design_hash: str) -> FrozenDesign:
    """Kept by its content, and not by its study, so no new version can find an old one here."""
    return parse(FrozenDesign, Version.objects.filter(hash=design_hash).values_list("stored_design", flat=True)[0])


class Arm(models.Model):
    """The people of one condition, through all versions. What they get stands in the design."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="arms")
    name = models.CharField(max_length=NAME_LENGTH)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_condition_per_name")]

    def __str__(self) -> str:
        return self.name


class Exit(models.Model):
    class Kind(models.TextChoices):
        COMPLETED = "completed"
        SCREENED_OUT = "screened_out"
        FULL = "full"
        DECLINED = "declined"

    study = models.ForeignKey(Study, models.CASCADE, related_name="exits")
    kind = models.CharField(max_length=15, choices=Kind)
    code = models.CharField(max_length=100, blank=True)
    url = models.CharField(
        "URL",
        max_length=1000,
        blank=True,
        validators=[URLValidator(["http", "https"])],
        help_text="{id} stands for the panel id. For Prolific, empty means its usual address with the code.",
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "kind"], name="one_exit_per_kind")]

    def __str__(self) -> str:
        return self.get_kind_display()
