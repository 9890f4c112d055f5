import dataclasses
import secrets

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.urls import reverse

from experiments.answers.columns import RESERVED_NAMES
from experiments.design.questions import CONFIDENCE, LARGEST_NUMBER, Spec
from whowrote.articles.models import NAME_LENGTH, Pool, Snapshot
from whowrote.errors import Refusal

SLUG_HELP = "It appears in the participants' link, so use only letters, digits and hyphens, as in first-study."
NAME_HELP = "Use small letters, digits and _, as in first_language."


def between(least: int, most: int) -> list:
    """A number without such bounds needs a big field: SQLite takes 64 bits in any field, and PostgreSQL does not."""
    return [MinValueValidator(least), MaxValueValidator(most)]


def new_seed() -> int:
    return secrets.randbelow(2**31)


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

    language = models.CharField("language of the pages", max_length=10, choices=settings.LANGUAGES, default="en")
    trial_type = models.CharField(
        max_length=10,
        choices=[
            ("single", "One article: human or machine?"),
            ("pair", "Two versions: which is the human's?"),
        ],
        default="single",
    )
    trials = models.PositiveIntegerField("trials per person", default=16, validators=between(1, 200))
    machine_share = models.PositiveIntegerField("machine articles, %", default=50, validators=between(1, 99))
    judgments = models.PositiveIntegerField(
        "judgments per article",
        default=20,
        validators=between(1, 10_000),
        help_text="At least, in each condition.",
    )
    article_count = models.PositiveIntegerField(
        "articles",
        null=True,
        blank=True,
        validators=between(2, 10**6),
        help_text="Empty: as many as the pool allows.",
    )
    generators = models.JSONField(default=list, blank=True, help_text="None ticked: all of them.")
    only_machine_articles = models.JSONField(null=True, editable=False)
    selected_against = models.CharField(max_length=NAME_LENGTH, blank=True, editable=False)
    tell_share = models.BooleanField("tell participants the share of machine articles", default=False)
    seed = models.PositiveBigIntegerField(default=new_seed, help_text="Fixes the selection and the assignment.")
    texts = models.JSONField(default=dict, editable=False, help_text="Only those that differ from the defaults.")

    attention_checks = models.PositiveIntegerField(default=0, validators=between(0, 10), help_text="Per person.")
    allowed_failed_checks = models.PositiveBigIntegerField(default=0)
    speeding_seconds = models.PositiveBigIntegerField(
        "speeding, seconds", default=5, help_text="A median time per trial below this is speeding."
    )
    allowed_tab_leaves = models.PositiveBigIntegerField(default=2, help_text="Trials on which one may leave the tab.")
    exclude_for = models.JSONField(default=list, blank=True, help_text="What is not ticked is only flagged.")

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
        validators=between(0, 100_000),
        help_text="Above 0, only these links let people in.",
    )
    spent_invitations = models.JSONField(default=list, editable=False, help_text="Used links whose ids were erased.")
    barred = models.ManyToManyField("self", symmetrical=False, blank=True, verbose_name="bar people who took")

    opened_at = models.DateTimeField(null=True)
    design = models.JSONField(null=True, help_text="Everything above that is frozen, as it stood at opening.")
    design_hash = models.CharField(max_length=64, blank=True)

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
        if study := studies.filter(slug=slug).first():
            return study
        others = ", ".join(studies.values_list("slug", flat=True))
        raise Refusal(f"There is no study “{slug}”. " + (f"There are: {others}." if others else "Create one first."))

    @property
    def is_draft(self) -> bool:
        return self.state == Study.State.DRAFT

    def lock(self) -> None:
        """Arrivals, finishes and exclusions take turns. Always taken before a participant's row."""
        rows = Study.objects.select_for_update(no_key=True).filter(pk=self.pk)
        self.state, self.closed_itself = rows.values_list("state", "closed_itself").get()


class Question(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="questions")
    page = models.CharField(
        max_length=10,
        choices=[("background", "Once, at the start"), ("trial", "On every trial")],
        default="background",
    )
    name = models.CharField(
        max_length=60,
        validators=[RegexValidator(r"\A[^\W\d_](_?[^\W_])*\Z", NAME_HELP)],
        help_text="Its column in the export.",
    )
    kind = models.CharField(
        max_length=10, choices=[(k, k) for k in ("choice", "scale", "number", "text")], default="choice"
    )
    label = models.TextField("question")
    hint = models.TextField(blank=True)
    options = models.TextField(blank=True, help_text="One per line. A scale stores 1, 2, 3. “dk | Denmark” stores dk.")
    required = models.BooleanField(default=True)
    identifying = models.BooleanField(default=True, help_text="Rare answers are masked in anonymised exports.")
    least = models.FloatField(
        "lowest number", null=True, blank=True, validators=between(-LARGEST_NUMBER, LARGEST_NUMBER)
    )
    most = models.FloatField(
        "highest number", null=True, blank=True, validators=between(-LARGEST_NUMBER, LARGEST_NUMBER)
    )
    screen_out = models.TextField(
        "screen out if", blank=True, help_text="One per line: an option, or a rule such as > 65."
    )
    order = models.PositiveBigIntegerField(default=100)

    class Meta:
        ordering = ["page", "order", "id"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_question_per_name")]

    def __str__(self) -> str:
        return self.name

    def spec(self) -> Spec:
        return Spec(**{field.name: getattr(self, field.name) for field in dataclasses.fields(Spec)})

    def clean(self) -> None:
        spec = self.spec()
        values = [value.casefold() for value, _ in spec.choices]
        if self.name != self.name.casefold():
            raise ValidationError({"name": NAME_HELP})
        if self.name in RESERVED_NAMES:
            raise ValidationError({"name": "The export has a column of this name already. Choose another."})
        if self.kind in ("choice", "scale") and (len(set(values) - {""}) < max(2, len(values))):
            raise ValidationError({"options": "Give at least two options, one per line, all different."})
        if self.name == CONFIDENCE and (self.kind, self.page) != ("scale", "trial"):
            raise ValidationError(
                {"kind": "The results read confidence as a scale on every trial, from unsure to sure."}
            )
        if self.screen_out and self.page != "background":
            raise ValidationError({"screen_out": "Only a question at the start can screen people out."})
        try:
            spec.check_rules()
        except ValueError as error:
            raise ValidationError(
                {"screen_out": "Each line is an option, or for numbers a rule such as > 65."}
            ) from error


class Condition(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="conditions")
    name = models.CharField(max_length=60, help_text="Participants never see it.")
    show_headline = models.BooleanField(default=True)
    practice_trials = models.PositiveIntegerField(default=0, validators=between(0, 50), help_text="With feedback.")
    feedback = models.BooleanField("feedback after each trial", default=False)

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


class Item(models.Model):
    """What a trial shows. Its answer is a verdict on `text`, which in a pair is the first of the two."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    practice = models.BooleanField(default=False)
    text = models.ForeignKey(Snapshot, models.RESTRICT, related_name="items")
    second = models.ForeignKey(Snapshot, models.RESTRICT, null=True, related_name="second_items")

    def __str__(self) -> str:
        return str(self.text)


class Cell(models.Model):
    """An item in a condition, with its count of judgments by finishers who are not excluded."""

    condition = models.ForeignKey(Condition, models.CASCADE, related_name="cells", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="cells")
    machine = models.BooleanField()
    generator = models.CharField(max_length=NAME_LENGTH)
    story = models.CharField(max_length=NAME_LENGTH)
    finished = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["condition", "item"], name="one_cell_per_item")]
        indexes = [
            models.Index(fields=["condition", "generator", "finished", "item"], name="neediest_cells"),
            models.Index(fields=["condition", "finished"], name="short_cells"),
        ]

    def __str__(self) -> str:
        return f"{self.item} in {self.condition}"
