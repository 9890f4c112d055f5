import dataclasses
import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import models
from django.urls import reverse

from whowrote.articles.text.kinds import DEFAULT_KIND, KIND_CHOICES, Kind, kind_named
from whowrote.articles.text.recipe import HUMAN, NO_RECIPE, SPLITS, LeftOut, Recipe, Text, default_recipe
from whowrote.articles.text.sentences import count_words
from whowrote.names import find_named
from whowrote.options import build
from whowrote.projects.models import Project, ProjectRows

NAME_LENGTH = 200
TEXT_LENGTH = 200_000


def digest_of(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


class PoolQuerySet(ProjectRows["Pool"]):
    path_to_project = "project"


class Pool(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, editable=False, related_name="pools")
    name = models.CharField(max_length=100, unique=True)
    language = models.CharField(max_length=30, default="en", help_text="Of the articles, such as en, da or ru.")
    kind = models.CharField("kind of text", max_length=20, choices=KIND_CHOICES, default=DEFAULT_KIND)
    stored_recipe = models.JSONField(null=True, editable=False)
    fixes = models.JSONField(default=list, editable=False, help_text="The audit's fixes that are in force.")
    created_at = models.DateTimeField("created", auto_now_add=True)

    objects = PoolQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        # Not the field's default, which migrations would call before the projects' table is as it is now.
        if self.project_id is None:
            self.project = Project.default()
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("pool", args=[self.pk])

    @classmethod
    def named(cls, name: str) -> "Pool":
        """For the command line, which sees every project."""
        return find_named(cls.objects.all(), name, if_none="Import articles first.")

    @property
    def text_kind(self) -> Kind:
        return kind_named(self.kind)

    @property
    def recipe(self) -> Recipe:
        untouched = dataclasses.replace(NO_RECIPE, mark_opening=self.text_kind.as_written)
        chosen = untouched if self.stored_recipe is None else build(Recipe, self.stored_recipe)
        return dataclasses.replace(chosen, fixes=tuple(self.fixes), kind=self.kind)

    def changed_recipe(self, changes: Mapping[str, Any]) -> Recipe:
        """The pool's recipe, or else its kind's default one, with the values that are given."""
        recipe = default_recipe(self.text_kind) if self.stored_recipe is None else self.recipe
        given = {name: value for name, value in changes.items() if value is not None}
        return build(Recipe, vars(recipe) | given | {"fixes": self.fixes, "kind": self.kind})

    def generated_sources(self) -> set[str]:
        return set(self.articles.exclude(generator=None).values_list("source", flat=True).distinct())

    def lock(self) -> None:
        """Until the transaction ends, others who lock this pool wait."""
        self.refresh_from_db(from_queryset=Pool.objects.select_for_update(no_key=True))


class Generator(models.Model):
    """One model with one set of settings. An article that was written elsewhere has none, whatever its source."""

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="generators")
    source = models.CharField(max_length=NAME_LENGTH, help_text="What its articles' source is called.")
    model = models.TextField()
    settings = models.JSONField(help_text="Everything that shapes its texts.")
    applied = models.JSONField(null=True, help_text="The seed and the sampling that its endpoint really took.")

    def __str__(self) -> str:
        return self.source


class ArticleQuerySet(ProjectRows["Article"]):
    def usable(self) -> "ArticleQuerySet":
        return self.filter(left_out="", words__gt=0)

    def texts(self) -> list[Text]:
        names = [field.name for field in dataclasses.fields(Text)]
        return [Text(*row) for row in self.order_by("id").values_list(*names)]


class Article(models.Model):
    pool = models.ForeignKey(Pool, models.CASCADE, related_name="articles")
    key = models.CharField("id", max_length=NAME_LENGTH)
    source = models.CharField(max_length=NAME_LENGTH, default=HUMAN, help_text="human, or the generator's name.")
    story = models.CharField(max_length=NAME_LENGTH, help_text="Shared by a human article and its machine versions.")
    split = models.CharField(max_length=10, choices=[(name, name) for name in SPLITS], default="test")
    headline = models.TextField(blank=True)
    subheading = models.TextField(blank=True)
    attributes = models.JSONField(default=dict, editable=False, help_text="Further facts, each a name and a text.")
    original = models.TextField("text", blank=True, max_length=TEXT_LENGTH)
    body = models.TextField("as judged", blank=True, help_text="The text after the pool's recipe.")
    digest = models.CharField(max_length=64)
    words = models.PositiveIntegerField()
    left_out = models.CharField(max_length=40, blank=True, choices=[(why.value, why.value) for why in LeftOut])
    continues = models.TextField(blank=True, help_text="The human opening that the generator went on from.")
    aim = models.PositiveIntegerField(null=True, help_text="The words of the human text that it is cut to match.")
    aim_layout = models.TextField(blank=True, editable=False, help_text="The layout of that human text.")
    way = models.CharField(max_length=20, blank=True, editable=False, help_text="How it was written here.")
    original_boundary = models.PositiveIntegerField(null=True, editable=False, help_text="In the original.")
    boundary = models.PositiveIntegerField(null=True, editable=False, help_text="The characters that are human.")
    given = models.PositiveIntegerField(default=0, editable=False, help_text="The characters that are marked as given.")
    unedited = models.BooleanField(default=False)
    generator = models.ForeignKey(Generator, models.RESTRICT, null=True, editable=False, related_name="articles")
    provenance = models.JSONField(default=dict, blank=True)
    tuned_on = models.BooleanField(default=False, editable=False, help_text="A generator may have learnt it by heart.")
    lost_version = models.BooleanField(default=False, editable=False, help_text="Its story's other class was deleted.")
    former_split = models.CharField(
        max_length=10, blank=True, editable=False, help_text="Where it lay before a fix joined its story."
    )

    objects = ArticleQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pool", "key"], name="one_article_per_id"),
            models.CheckConstraint(condition=models.Q(split__in=SPLITS), name="article_in_a_known_split"),
        ]

    def __str__(self) -> str:
        return self.key

    @classmethod
    def of(cls, pool: Pool, text: Text, **more: Any) -> "Article":
        return cls(pool=pool, **vars(text) | body_fields(text.body), **more)


def body_fields(body: str) -> dict[str, Any]:
    return {"body": body, "digest": digest_of(body), "words": count_words(body)}


class Snapshot(models.Model):
    """An article as it stood when a study took it. Nothing in the pool can change it."""

    KEPT = (
        "key",
        "source",
        "story",
        "split",
        "headline",
        "subheading",
        "body",
        "boundary",
        "given",
        "generator_id",
        "attributes",
    )

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="snapshots")
    key = models.CharField(max_length=NAME_LENGTH)
    source = models.CharField(max_length=NAME_LENGTH)
    story = models.CharField(max_length=NAME_LENGTH)
    split = models.CharField(max_length=10)
    headline = models.TextField(blank=True)
    subheading = models.TextField(blank=True)
    attributes = models.JSONField(default=dict)
    body = models.TextField()
    boundary = models.PositiveIntegerField(null=True)
    given = models.PositiveIntegerField(default=0)
    digest = models.CharField(max_length=64)
    generator = models.ForeignKey(Generator, models.RESTRICT, null=True, related_name="snapshots")
    binding = models.BooleanField(help_text="Taken by a real study, and not by a preview or a rehearsal.")

    def __str__(self) -> str:
        return self.key

    @classmethod
    def take(cls, pool: Pool, texts: Iterable[Text], *, binding: bool) -> dict[str, "Snapshot"]:
        taken = [
            Snapshot(
                pool=pool, binding=binding, digest=digest_of(t.body), **{name: getattr(t, name) for name in cls.KEPT}
            )
            for t in texts
        ]
        return {snapshot.key: snapshot for snapshot in Snapshot.objects.bulk_create(taken, batch_size=500)}

    @property
    def is_machine(self) -> bool:
        return self.source != HUMAN
