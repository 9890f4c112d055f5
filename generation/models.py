from django.db import models

from whowrote.articles.models import Pool


class TunedModel(models.Model):
    """A generator in the site's models folder."""

    name = models.SlugField(max_length=100, unique=True)
    pool = models.ForeignKey(Pool, models.CASCADE, related_name="tuned_models")
    settings = models.JSONField()
    curve = models.JSONField()
    articles = models.JSONField(help_text="The ids of the articles that it was tuned on.")
    created_at = models.DateTimeField("created", auto_now_add=True)

    def __str__(self) -> str:
        return self.name
