from typing import Any

from django import template

from whowrote.web import figures

register = template.Library()


@register.filter
def loss_figure(curve: list[dict[str, Any]]) -> str:
    return figures.data_uri(figures.training_curves([curve]))
