from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def tab(context: Any, name: str, label: str, view: str, pk: int) -> str:
    return _link(context, name, label, reverse(view, args=[pk]))


@register.simple_tag(takes_context=True)
def list_tab(context: Any, name: str, label: str, view: str, field: str, pk: int) -> str:
    return _link(context, name, label, f"{reverse(view)}?{field}__id__exact={pk}")


def _link(context: Any, name: str, label: str, url: str) -> str:
    shape = '<a href="{}" aria-current="page">{}</a>' if context.get("tab") == name else '<a href="{}">{}</a>'
    return format_html(shape, url, label)
