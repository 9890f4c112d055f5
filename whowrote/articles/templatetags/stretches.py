from django import template

register = template.Library()


@register.filter
def with_line_breaks(stretch: str) -> str:
    """A comparison has a sign for each line break, so that a removed one can be seen. The line still ends there."""
    return stretch.replace("↵", "↵\n")
