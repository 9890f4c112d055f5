"""From one original to the body that is judged."""

from dataclasses import replace

from whowrote.articles.text import marks, units
from whowrote.articles.text.fixes import Body, Fix, reworded
from whowrote.articles.text.kinds import CODE
from whowrote.articles.text.matching import Layout, matched
from whowrote.articles.text.places import place_after
from whowrote.articles.text.recipe import STANDING, LeftOut, Recipe, Text, Way
from whowrote.articles.text.sentences import ANY_UNSPACED, count_words


def clean(text: Text, recipe: Recipe, language: str) -> tuple[str, str]:
    """The opening, and the uncut rest. A continuation's opening is the one that it went on from."""
    kind = recipe.text_kind
    own = _own_words(text, recipe, language) if kind.as_written else _own_news(text, recipe)
    own = marks.strip_stock(own, language, recipe.stock_phrase)
    given = _tidied_opening(text.continues, recipe)
    if text.continues and text.way != Way.BOUNDARY:
        return given, own
    return units.split_opening(given + own, kind, language, recipe.opening_words)


def prepare_one(text: Text, recipe: Recipe, language: str) -> Text:
    left_out = text.left_out if text.left_out in STANDING else ""
    if not text.original:
        return replace(text, body="", given=0, boundary=None, left_out=left_out)

    drops_refusals = Fix.REFUSALS in recipe.fixes or (recipe.boilerplate and not text.unedited)
    if drops_refusals and text.is_machine and marks.REFUSAL.match(marks.REASONING.sub("", text.original)):
        left_out = left_out or LeftOut.REFUSAL

    if text.unedited:
        opening, body = _tidied_opening(text.continues, recipe), text.original
        if text.way == Way.BOUNDARY:
            opening, body = units.split_opening(opening + body, recipe.text_kind, language, recipe.opening_words)
    else:
        opening, whole = clean(text, recipe, language)
        fitting = _within_range(whole, recipe, language, text.aim)
        if not fitting or count_words(fitting) < recipe.min_words:
            left_out = left_out or LeftOut.LENGTH
        body = fitting or whole or text.original

    shown_opening = opening if recipe.marks_opening else ""
    # Among texts that all have a marked opening, one without would stand out as human.
    if recipe.marks_opening and recipe.opening_words and not opening and not text.is_machine:
        left_out = left_out or LeftOut.LENGTH
    body = shown_opening + body

    cased = body.lower() if recipe.lower_case and not text.unedited else body
    fixed = reworded(Body(cased, text.headline, language, recipe.text_kind), recipe.fixes)
    if not fixed:
        left_out = left_out or LeftOut.EMPTIED
    elif _has_wrong_form(fixed, recipe):
        left_out = left_out or LeftOut.FORM

    # A machine's own first words were not given to it.
    given = len(shown_opening) if text.continues or not text.is_machine else 0
    boundary = _boundary(text, recipe, body, removed=len(opening) - len(shown_opening))
    return with_body(replace(text, body=body, given=given, boundary=boundary, left_out=left_out), fixed or cased)


def with_body(text: Text, body: str) -> Text:
    """With its given opening and its boundary where they now lie. It is left out if only they remain."""
    given = place_after(text.body, text.given, body)
    boundary = None if text.boundary is None else place_after(text.body, text.boundary, body)

    had_machine_part = text.is_machine and text.original_boundary != len(text.original)
    emptied = given >= len(body) or (had_machine_part and boundary == len(body))
    left_out = text.left_out or (LeftOut.LENGTH if emptied else "")
    return replace(text, body=body, given=given, boundary=boundary, left_out=left_out)


def _boundary(text: Text, recipe: Recipe, body: str, removed: int) -> int | None:
    """In a body that has lost so many characters of its opening, and has not been through the fixes."""
    if text.original_boundary is not None:
        return place_after(text.original, text.original_boundary, body)
    human = len(_tidied_opening(text.continues, recipe)) - removed
    if text.way == Way.BOUNDARY:
        return min(len(body), max(0, human))
    return human if human > 0 else None


def _own_news(text: Text, recipe: Recipe) -> str:
    body = marks.mend(text.original) if recipe.tidy else text.original
    if recipe.boilerplate:
        body = marks.strip_boilerplate(body, [text.headline, text.subheading, text.continues])
    if text.way == Way.BOUNDARY:
        body = marks.without_echo(body, text.continues).strip()
    return marks.flatten(body) if recipe.tidy else body


def _own_words(text: Text, recipe: Recipe, language: str) -> str:
    """A human's stay as they are unless the recipe tidies. What was generated here is made to match them."""
    kind, body = recipe.text_kind, text.original
    if recipe.boilerplate and text.is_machine:
        body = marks.strip_chatter(body, [text.headline, text.subheading], is_code=kind is CODE)
    if text.way and kind is not CODE:
        body = marks.without_markdown(marks.TITLE.sub("", body))
        body = marks.without_echo(marks.QUOTED.sub(r"\1", body), text.continues)
    elif text.way:
        body = marks.without_exact_echo(body, text.continues)
    body = _tidied(units.trimmed(body), recipe)
    if text.aim_layout:
        return matched(body, Layout.read(text.aim_layout), kind, language, _tidied_opening(text.continues, recipe))
    return body


def _tidied(body: str, recipe: Recipe) -> str:
    """Every line stays, with its indentation. In code, only broken characters are mended."""
    kind = recipe.text_kind
    if not recipe.tidy:
        return body
    if kind is CODE:
        return marks.with_mended_encoding(body)
    return units.LINE.sub(lambda line: marks.flatten(line[0]), marks.mend(body))


def _tidied_opening(opening: str, recipe: Recipe) -> str:
    """The recipe may have changed since a generator was given it."""
    words = opening.rstrip()
    if not words:
        return ""
    usual_gap = "" if ANY_UNSPACED.search(words[-3:]) else " "
    return _tidied(words, recipe) + (opening[len(words) :] or usual_gap)


def _within_range(whole: str, recipe: Recipe, language: str, aim: int | None) -> str | None:
    kind = recipe.text_kind
    if recipe.max_words:
        return units.cut(whole, kind, language, recipe.min_words, recipe.max_words, aim)
    if aim and not kind.as_written:
        # Human texts stay whole, and a generated one still matches the length of its own.
        return units.cut(whole, kind, language, recipe.min_words, count_words(whole), aim) or whole
    return whole


def _has_wrong_form(body: str, recipe: Recipe) -> bool:
    if Fix.SINGLE_LINES in recipe.fixes and "\n" not in body:
        return True
    return Fix.BROKEN_PROGRAMS in recipe.fixes and not units.parse_python(body)
