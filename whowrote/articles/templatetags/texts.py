from django import template
from django.utils.safestring import SafeString, mark_safe

from whowrote.articles.models import Article, Snapshot
from whowrote.articles.text.kinds import kind_named
from whowrote.articles.text.recipe import Text
from whowrote.articles.text.showing import as_html

register = template.Library()


@register.filter
def as_judged(text: Article | Snapshot | Text, kind: str) -> SafeString:
    """The body as participants see it."""
    return mark_safe(f'<div class="judged">{as_html(text.body, text.given, kind_named(kind))}</div>')
