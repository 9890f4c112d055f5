from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from whowrote.articles.dependents import Dependent
from whowrote.articles.models import NAME_LENGTH, Pool
from whowrote.articles.text.recipe import NO_RECIPE, Recipe
from whowrote.jobs.models import Job
from whowrote.names import find_named, unused_name
from whowrote.options import build
from whowrote.projects.models import ProjectRows

IMPORTED = "imported"
RESERVED_NAMES = {"humans", "majority"}


class RunQuerySet(ProjectRows["Run"]):
    pass


class Run(models.Model):
    """One detector's scores on a pool. It is written whole, once, and never changed."""

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="detector_runs")
    name = models.CharField(max_length=NAME_LENGTH)
    method = models.CharField(max_length=50)
    options = models.JSONField(default=dict)
    revisions = models.JSONField(default=dict, help_text="The exact version of each model.")
    model_names = models.JSONField(default=dict, help_text="The model that each option meant, defaults included.")
    language = models.CharField(max_length=30, blank=True, help_text="Of its training texts.")
    stored_recipe = models.JSONField(null=True, help_text="What its training texts went through.")
    trained_on = models.JSONField(default=list, help_text="The ids of the articles that it was fitted on.")
    notes = models.JSONField(default=list)
    curves = models.JSONField(default=list)
    saved = models.CharField(max_length=100, blank=True, help_text="Its folder, if it can score other texts.")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="detector_run")
    created_at = models.DateTimeField("created", auto_now_add=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        verbose_name = "detector run"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["pool", "name"], name="one_run_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @classmethod
    def named(cls, pool: Pool, name: str) -> "Run":
        return find_named(pool.detector_runs.all(), name, if_none=f"Run a detector on {pool} first.")

    @classmethod
    def add(cls, pool: Pool, name: str, **fields: object) -> "Run":
        """Under a new name if this one is taken, so that a run never replaces another. Needs a transaction."""
        pool.lock()
        taken = RESERVED_NAMES | set(pool.detector_runs.values_list("name", flat=True))
        return cls.objects.create(pool=pool, name=unused_name(name, taken), **fields)

    @property
    def recipe(self) -> Recipe:
        return NO_RECIPE if self.stored_recipe is None else build(Recipe, self.stored_recipe)

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT) / self.saved

    def scores_by_body(self, variant: str = "") -> dict[tuple[str, str], float]:
        rows = self.scores.filter(variant=variant).values_list("article", "digest", "p_machine")
        return {(article, digest): chance for article, digest, chance in rows}


def runs_on(pool: Pool) -> list[Dependent]:
    names = pool.detector_runs.values_list("name", flat=True)
    return [Dependent("Detector run", name, holds_scores=True) for name in names]


class Score(models.Model):
    """It names the exact body by its digest, so an edited article has no score until it is scored again."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="scores")
    article = models.CharField(max_length=NAME_LENGTH)
    digest = models.CharField(max_length=64)
    variant = models.CharField(max_length=NAME_LENGTH + 20, blank=True)
    p_machine = models.FloatField()
    abstained = models.BooleanField(default=False)
    author = models.CharField(max_length=NAME_LENGTH, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "variant", "article", "digest"], name="one_score_per_body"),
            models.CheckConstraint(condition=models.Q(p_machine__range=(0, 1)), name="score_is_a_probability"),
        ]

    def __str__(self) -> str:
        return f"{self.article}: {self.p_machine:.3f}"
