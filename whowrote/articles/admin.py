import json
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.text import Truncator

from whowrote.articles import editing
from whowrote.articles.attribute_fields import AttributesField
from whowrote.articles.attributes import checked_attributes, names_among
from whowrote.articles.dependents import dependents_of
from whowrote.articles.filtering import attribute_filters, stories_url, with_attribute
from whowrote.articles.languages import language_tag
from whowrote.articles.models import Article, Pool
from whowrote.articles.templatetags.texts import as_judged
from whowrote.articles.text.recipe import HUMAN, LeftOut
from whowrote.errors import Refusal
from whowrote.projects.models import Project
from whowrote.web.forms import as_form_error
from whowrote.web.listing import Page, filtered_by


class PoolForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        kind = self.fields["kind"]
        kind.required = False
        kind.help_text = "It sets how texts are prepared, generated, audited and shown."
        if self.instance.pk:
            kind.help_text += " Changing it drops the recipe and the fixes, and starts again from the originals."

    def clean_kind(self) -> str:
        return self.cleaned_data["kind"] or self.instance.kind

    def clean_language(self) -> str:
        with as_form_error():
            return language_tag(self.cleaned_data["language"])


@admin.register(Pool)
class PoolAdmin(Page):
    form = PoolForm
    fields = ("name", "language", "kind")
    list_display = ("pool", "language", "its_kind", "human", "machine", "created_at")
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

    @admin.display(description="kind", ordering="kind")
    def its_kind(self, pool: Pool) -> str:
        return pool.kind

    def human(self, pool: Any) -> int:
        return pool.human

    def machine(self, pool: Any) -> int:
        return pool.machine

    def save_model(self, request: HttpRequest, obj: Pool, form: Any, change: bool) -> None:
        if change:
            # For `change_view`, which applies them once this transaction has ended.
            vars(request)["pool_settings"] = form.cleaned_data
        else:
            obj.project = Project.for_new_pools_of(request.user)
            obj.save()

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        response = super().change_view(request, object_id, *args, **kwargs)
        if (settings := vars(request).get("pool_settings")) and (pool := self.get_object(request, object_id)):
            try:
                messages.success(request, editing.change_settings(pool, **settings))
            except Refusal as refusal:
                messages.error(request, f"Nothing was changed. {refusal.for_a_page()}")
                return redirect(request.path)
        return response

    def response_change(self, request: HttpRequest, obj: Pool) -> HttpResponse:
        return redirect(obj)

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
    typed_attributes = AttributesField(
        label="Attributes",
        help_text="Facts such as genre or writer, which no participant sees. Empty a value to remove it. "
        "A change to a human article reaches the machine versions that had the same value.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["leave_out"] = self.instance.left_out == LeftOut.BY_HAND
        if isinstance(original := self.fields.get("original"), forms.CharField):
            original.strip = False
        of_the_pool = names_among(self.instance.pool.articles.values_list("attributes", flat=True).iterator())
        self.initial["typed_attributes"] = dict.fromkeys(of_the_pool, "") | self.instance.attributes

    def clean_original(self) -> str:
        edited = editing.as_stored(self.cleaned_data["original"])
        with as_form_error():
            editing.moved_boundary(self.instance, edited)
        return edited

    def clean_typed_attributes(self) -> dict[str, str]:
        typed = self.cleaned_data["typed_attributes"]
        if typed is None:
            return self.instance.attributes
        with as_form_error():
            return checked_attributes(typed, self.initial["typed_attributes"])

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
    list_display = ("key", "beginning", "source", "its_story", "split", "words", "left_out")
    search_fields = ("=key", "=story", "headline", "body")
    ordering = ("id",)
    actions = ("leave_out", "take_back")
    readonly_fields = ("key", "judged", "left_out", "continues", "how_it_was_made")
    formfield_overrides = {models.TextField: {"widget": forms.Textarea({"rows": 2, "dir": "auto"})}}
    fieldsets = (
        (None, {"fields": ["headline", "subheading", "original", "judged", "source", "typed_attributes", "leave_out"]}),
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

    def get_list_filter(self, request: HttpRequest) -> Any:
        by_attribute = attribute_filters(filtered_by(request, Pool, "pool"), request.GET)
        return ["pool", "source", *by_attribute, "split", "left_out"]

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Article], search_term: str) -> Any:
        name, sign, value = search_term.partition("=")
        if sign and value and (having := with_attribute(queryset, name.strip(), value.strip())).exists():
            return having, False
        return super().get_search_results(request, queryset, search_term)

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
        obj.attributes = form.cleaned_data["typed_attributes"]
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

    @admin.display(description="as judged")
    def judged(self, article: Article) -> str:
        return format_html(
            '<div class="text" dir="auto">{}</div><a href="{}">See it beside its story\'s other versions</a>',
            as_judged(article, article.pool.kind),
            stories_url(article),
        )

    @admin.display(description="story", ordering="story")
    def its_story(self, article: Article) -> str:
        return format_html('<a href="{}">{}</a>', stories_url(article), Truncator(article.story).chars(20))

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
