"""The admin's lists, in the product's frame."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest


class Page(admin.ModelAdmin):
    """A list that says what to do when it is empty, and forms that stand under their pool or study."""

    empty_text = ""
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    view_on_site = False

    def frame(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        """The pool or study whose tabs stand above the page, and the current tab."""
        return {}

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
    return model.objects.filter(pk=pk).first() if pk.isdecimal() and len(pk) < 18 else None
