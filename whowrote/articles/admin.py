import json
from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.text import Truncator

from whowrote.articles.editing import save_article
from whowrote.articles.languages import language_tag
from whowrote.articles.models import Article, Pool
from whowrote.articles.preparing import prepare_pool
from whowrote.articles.text.recipe import HUMAN, LeftOut
from whowrote.errors import Refusal
from whowrote.listing import Page, filtered_by


class PoolForm(forms.ModelForm):
    def clean_language(self) -> str:
        try:
            return language_tag(self.cleaned_data["language"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal


@admin.register(Pool)
class PoolAdmin(Page):
    form = PoolForm
    fields = ("name", "language")
    list_display = ("pool", "language", "human", "machine", "created_at")
    list_display_links = None
    actions = None
    empty_text = "A pool holds the articles for your studies. Add one, then upload a file."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pool]:
        usable, human = Q(articles__left_out="", articles__words__gt=0), Q(articles__source=HUMAN)
        counts = {
            "human": Count("articles", filter=usable & human),
            "machine": Count("articles", filter=usable & ~human),
        }
        return super().get_queryset(request).annotate(**counts).order_by("name")

    def frame(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {"pool": obj, "tab": "settings", "title": "Settings"} if obj else {}

    @admin.display(ordering="name")
    def pool(self, pool: Pool) -> str:
        return format_html('<a href="{}"><b>{}</b></a>', pool.get_absolute_url(), pool)

    def human(self, pool: Any) -> int:
        return pool.human

    def machine(self, pool: Any) -> int:
        return pool.machine

    def response_add(self, request: HttpRequest, obj: Pool, post_url_continue: str | None = None) -> HttpResponse:
        return redirect("pool-upload", obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Counts in place of a list of every article, and a refusal while a study or scores depend on it."""
        pool = objs[0]
        protected = [f"Study: {s}" for s in pool.studies.filter(parent=None)] + [
            f"Detector run: {r}" for r in pool.detector_runs.all()
        ]
        return [str(pool)], {"articles": pool.articles.count()}, set(), protected


class ArticleForm(forms.ModelForm):
    leave_out = forms.BooleanField(
        required=False, help_text="Keep it in the pool, but out of new studies and detector runs."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["leave_out"] = self.instance.left_out == LeftOut.BY_HAND


@admin.register(Article)
class ArticleAdmin(Page):
    form = ArticleForm
    list_display = ("key", "beginning", "source", "split", "words", "left_out")
    list_filter = ("pool", "source", "split", "left_out")
    search_fields = ("=key", "=story", "headline", "body")
    ordering = ("id",)
    actions = ("leave_out", "take_back")
    readonly_fields = ("key", "body", "left_out", "continues", "how_it_was_made")
    formfield_overrides = {models.TextField: {"widget": forms.Textarea({"rows": 2, "dir": "auto"})}}
    fieldsets = (
        (None, {"fields": ["headline", "subheading", "original", "body", "source", "leave_out"]}),
        (
            "More",
            {
                "classes": ["collapse"],
                "fields": ["key", "story", "split", "left_out", "continues", "how_it_was_made"],
            },
        ),
    )
    empty_text = "No articles here. Upload a file to a pool, or clear the search and filters."

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def frame(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {"pool": obj.pool if obj else filtered_by(request, Pool, "pool"), "tab": "articles"}

    def save_model(self, request: HttpRequest, obj: Article, form: Any, change: bool) -> None:
        save_article(obj, leave_out=form.cleaned_data["leave_out"])

    def beginning(self, article: Article) -> str:
        return format_html(
            '<span dir="auto"><b>{}</b> {}</span>',
            article.headline[:200],
            Truncator(article.body[:200]).chars(120),
        )

    def how_it_was_made(self, article: Article) -> str:
        return (
            format_html("<pre>{}</pre>", json.dumps(article.provenance, indent=1, ensure_ascii=False))
            if article.provenance
            else "-"
        )

    @admin.action(description="Leave out the selected articles", permissions=["change"])
    def leave_out(self, request: HttpRequest, articles: QuerySet[Article]) -> None:
        self._mark(articles.exclude(left_out=LeftOut.FAILED), LeftOut.BY_HAND)

    @admin.action(description="Take the selected articles back in", permissions=["change"])
    def take_back(self, request: HttpRequest, articles: QuerySet[Article]) -> None:
        self._mark(articles.filter(left_out=LeftOut.BY_HAND), "")

    def _mark(self, articles: QuerySet[Article], left_out: str) -> None:
        pools = list(Pool.objects.filter(pk__in=articles.values("pool")))
        articles.update(left_out=left_out)
        for pool in pools:
            prepare_pool(pool)
