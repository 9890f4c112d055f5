import json
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from whowrote.articles import editing
from whowrote.articles.dependents import dependents_of
from whowrote.articles.languages import language_tag
from whowrote.articles.models import Article, Pool
from whowrote.articles.text.recipe import HUMAN, LeftOut
from whowrote.projects.models import Project
from whowrote.web.forms import as_form_error
from whowrote.web.listing import Page, filtered_by


class PoolForm(forms.ModelForm):
    def clean_language(self) -> str:
        with as_form_error():
            return language_tag(self.cleaned_data["language"])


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

    def save_model(self, request: HttpRequest, obj: Pool, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=self.fields)
        else:
            obj.project = Project.for_new_pools_of(request.user)
            obj.save()

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        response = super().change_view(request, object_id, *args, **kwargs)
        if _was_accepted(request, response) and (pool := self.get_object(request, object_id)):
            # Where a sentence ends depends on the language.
            _settle(request, [pool])
        return response

    def response_add(self, request: HttpRequest, obj: Pool, post_url_continue: str | None = None) -> HttpResponse:
        return redirect("pool-upload", obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Counts in place of a list of every article, and a refusal while a study or scores depend on it."""
        pool = objs[0]
        protected = [str(dependent) for dependent in dependents_of(pool)]
        return [str(pool)], {"articles": pool.articles.count()}, set(), protected


class ArticleForm(forms.ModelForm):
    leave_out = forms.BooleanField(
        required=False, help_text="Keep it in the pool, but out of new studies and detector runs."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["leave_out"] = self.instance.left_out == LeftOut.BY_HAND

    def clean_source(self) -> str:
        with as_form_error():
            return editing.checked_source(self.instance, self.cleaned_data["source"])

    def clean(self) -> Any:
        if {"story", "split"} <= self.cleaned_data.keys():
            with as_form_error():
                editing.check_split(self.instance, self.cleaned_data["story"], self.cleaned_data["split"])
        return super().clean()


@admin.register(Article)
class ArticleAdmin(Page):
    form = ArticleForm
    list_display = ("key", "beginning", "source", "split", "words", "left_out")
    list_filter = ("pool", "source", "split", "left_out")
    search_fields = ("=key", "=story", "headline", "body")
    ordering = ("id",)
    actions = ("leave_out", "take_back")
    readonly_fields = ("key", "body", "left_out", "continues", "how_it_was_made", "listed_attributes")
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

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        main, more = self.fieldsets
        if obj and obj.attributes:
            return main, (None, {"fields": ["listed_attributes"]}), more
        return main, more

    def frame(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {"pool": obj.pool if obj else filtered_by(request, Pool, "pool"), "tab": "articles"}

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        return self._settled(super().change_view, request, object_id, *args, **kwargs)

    def delete_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        return self._settled(super().delete_view, request, object_id, *args, **kwargs)

    def _settled(
        self, view: Callable[..., Any], request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> Any:
        """The pool is prepared once the view's transaction has ended, since on SQLite participants would wait."""
        article = self.get_object(request, object_id)
        response = view(request, object_id, *args, **kwargs)
        if article and _was_accepted(request, response):
            _settle(request, [article.pool])
        return response

    def save_model(self, request: HttpRequest, obj: Article, form: Any, change: bool) -> None:
        editing.save_article(obj, leave_out=form.cleaned_data["leave_out"])

    def delete_model(self, request: HttpRequest, obj: Article) -> None:
        editing.delete_articles(Article.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Article]) -> None:
        pools = editing.pools_of(queryset)
        editing.delete_articles(queryset)
        _settle(request, pools)

    def beginning(self, article: Article) -> str:
        return format_html(
            '<span dir="auto"><b>{}</b> {}</span>',
            article.headline[:200],
            Truncator(article.body[:200]).chars(120),
        )

    @admin.display(description="attributes")
    def listed_attributes(self, article: Article) -> str:
        return format_html_join("", '<div dir="auto"><b>{}</b>: {}</div>', sorted(article.attributes.items()))

    def how_it_was_made(self, article: Article) -> str:
        return (
            format_html("<pre>{}</pre>", json.dumps(article.provenance, indent=1, ensure_ascii=False))
            if article.provenance
            else "-"
        )

    @admin.action(description="Leave out the selected articles", permissions=["change"])
    def leave_out(self, request: HttpRequest, articles: QuerySet[Article]) -> None:
        pools = editing.pools_of(articles)
        editing.leave_out_articles(articles)
        _settle(request, pools)

    @admin.action(description="Take the selected articles back in", permissions=["change"])
    def take_back(self, request: HttpRequest, articles: QuerySet[Article]) -> None:
        pools = editing.pools_of(articles)
        editing.take_back_articles(articles)
        _settle(request, pools)


def _was_accepted(request: HttpRequest, response: HttpResponse) -> bool:
    return request.method == "POST" and response.status_code == 302


def _settle(request: HttpRequest, pools: list[Pool]) -> None:
    if changes := editing.settle(pools):
        messages.info(request, changes)
