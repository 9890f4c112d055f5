"""The admin's lists, in the product's frame."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from whowrote.projects.models import ProjectRows
from whowrote.web.pages import visible


def _points_into_a_project(field: Any) -> bool:
    return field.is_relation and isinstance(field.related_model._default_manager.all(), ProjectRows)


class VisibleChoices(admin.RelatedFieldListFilter):
    """Every list's filter by a pool, a study or the like."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        return [(row.pk, str(row)) for row in visible(request, field.related_model._default_manager)]


admin.FieldListFilter.register(_points_into_a_project, VisibleChoices, take_priority=True)


class Page(admin.ModelAdmin):
    """A list that says what to do when it is empty, and forms that stand under their pool or study.

    Its rows, and the choices in its forms, are those that the account may see.
    """

    empty_text = ""
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    view_on_site = False

    def frame(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        """The pool or study whose tabs stand above the page, and the current tab."""
        return {}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return visible(request, super().get_queryset(request))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        title = str(self.model._meta.verbose_name_plural).capitalize()
        return super().changelist_view(request, {"title": title, "empty_text": self.empty_text} | self.frame(request))

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        obj = kwargs.get("obj")
        title = (
            f"{str(self.model._meta.verbose_name).capitalize()} {obj}"
            if obj
            else f"New {self.model._meta.verbose_name}"
        )
        context.update(title=title, subtitle=None, show_save_and_add_another=False, show_save_and_continue=False)
        context.update(self.frame(request, obj) if obj else {})
        return super().render_change_form(request, context, *args, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and db_field.is_relation:
            # Without the add, change and view icons that the admin puts beside a choice.
            field.widget = getattr(field.widget, "widget", field.widget)
        if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
            field.queryset = visible(request, field.queryset)
        return field


class Listing(Page):
    """Rows that the product writes, and that nobody adds or deletes by hand."""

    actions = None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def filtered_by(request: HttpRequest, model: Any, field: str) -> Any:
    """The row that a list is filtered by, if it is."""
    pk = request.GET.get(f"{field}__id__exact", "")
    if not pk.isdecimal() or len(pk) >= 18:
        return None
    return visible(request, model.objects).filter(pk=pk).first()
