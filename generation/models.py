from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models

from generation.options import PROMPT_NAME_LENGTH
from whowrote.articles.models import Pool
from whowrote.errors import Refusal
from whowrote.projects.models import ProjectRows


class TunedModelQuerySet(ProjectRows["TunedModel"]):
    def require_visible(self, account: User | AnonymousUser, models_named: Iterable[str]) -> None:
        """A tuned model can recite its articles, so knowing its name is not enough to use it."""
        hidden = self.exclude(pk__in=self.visible_to(account)).values_list("name", flat=True)
        for name in models_named:
            if any(_is_same_folder(name, other) for other in hidden):
                raise Refusal(f"You have no tuned model “{name}”.")


class TunedModel(models.Model):
    """A generator in the site's models folder."""

    name = models.SlugField(max_length=100, unique=True)
    pool = models.ForeignKey(Pool, models.CASCADE, related_name="tuned_models")
    settings = models.JSONField()
    curve = models.JSONField()
    articles = models.JSONField(help_text="The ids of the articles that it was tuned on.")
    created_at = models.DateTimeField("created", auto_now_add=True)

    objects = TunedModelQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class SavedPrompt(models.Model):
    pool = models.ForeignKey(Pool, models.CASCADE, related_name="saved_prompts")
    name = models.CharField(max_length=PROMPT_NAME_LENGTH)
    parts = models.JSONField(help_text="The options of generation that make up a prompt.")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["pool", "name"], name="one_saved_prompt_per_name")]

    def __str__(self) -> str:
        return self.name


def _is_same_folder(name: str, other: str) -> bool:
    """Asks the file system, since some take a name in any letter case."""
    try:
        return (settings.MODELS / name).samefile(settings.MODELS / other)
    except (OSError, ValueError):
        return False
