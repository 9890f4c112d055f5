import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whowrote.articles.text import units
from whowrote.articles.text.bodies import prepare_one
from whowrote.articles.text.kinds import CODE, DIALOGUE, KINDS, PROSE, SHORT, VERSE
from whowrote.articles.text.matching import Layout, matched
from whowrote.articles.text.places import place_after
from whowrote.articles.text.preparation import prepare
from whowrote.articles.text.recipe import LeftOut, Recipe, Text, default_recipe
from whowrote.articles.text.showing import as_html

AS_WRITTEN = st.sampled_from([kind for kind in KINDS.values() if kind.as_written])
PIECES = ["word", "Word", "<b>", "&", "7", ". ", "? ", ": ", " ", "\n", "\n\n", "\n    ", "“", "猫", "。", "def f():"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(units.trimmed).filter(bool)


def letters(text):
    return "".join(text.split())


@given(TEXTS, AS_WRITTEN, st.integers(0, 12))
def test_a_human_text_stays_as_written_whatever_its_opening(text, kind, opening_words):
    recipe = Recipe(**vars(default_recipe(kind)) | {"opening_words": opening_words})
    prepared = prepare_one(Text(original=text), recipe, "en")
    assert prepared.body == text
    assert prepared.body[prepared.given :].strip()


@given(TEXTS, TEXTS, AS_WRITTEN)
def test_matching_changes_white_space_and_cuts_at_the_ends_only(human, machine, kind):
    layout = Layout.of(human, kind)
    assert Layout.read(str(layout)) == layout
    made = matched(machine, layout, kind, "en", "")
    assert letters(made)
    assert letters(made) in letters(machine)


@given(TEXTS, st.sampled_from(list(KINDS.values())), st.integers(0, 60))
def test_a_page_shows_every_character_as_text(text, kind, given_characters):
    shown = as_html(text, given_characters, kind)
    assert letters(html.unescape(re.sub("<[^>]*>", "", shown))) == letters(text)
    marked = "".join(re.findall('<span class="given">(.*?)</span>', shown, re.S))
    assert letters(html.unescape(marked)) == letters(text[:given_characters])


@pytest.mark.parametrize(
    ("kind", "text", "opening"),
    [
        (PROSE, "One two. Three four five six. Seven eight nine ten eleven twelve.", "One two. Three four five six. "),
        (SHORT, "love it works great would buy again", "love it "),
        (VERSE, "a b c\n  d e f\n\n  g h i\nj k l", "a b c\n  d e f\n\n"),
        (DIALOGUE, "A: Hello there. How are you?\nB: Fine, thanks. And you, then?", "A: Hello there. How are you?\n"),
        (
            CODE,
            'import os\n\ndef f(x):\n    """Doc."""\n    # Why\n    return x',
            'import os\n\ndef f(x):\n    """Doc."""\n',
        ),
        (CODE, "int f(int x, int y) {\n  int z = x * y;\n  return z + 1;\n}", "int f(int x, int y) {\n"),
    ],
)
def test_an_opening_is_made_of_the_units_of_its_kind(kind, text, opening):
    assert units.split_opening(text, kind, "en", 5) == (opening, text[len(opening) :])


def test_code_is_cut_between_definitions_only():
    first = "def f(x):\n    y = x\n\n    return y"
    assert units.cut(f"{first}\n\n\ndef g(x):\n    return x", CODE, "en", 0, 9) == first
    assert units.cut(first, CODE, "en", 0, 5) is None


def test_a_text_without_sentence_ends_is_cut_between_words():
    assert units.cut("so good i came back twice", SHORT, "en", 0, 4) == "so good i came"


def test_prose_that_was_only_wrapped_is_shown_as_paragraphs():
    wrapped = "The council met on a quiet winter morning near the\nharbour.\n\nThen it left."
    assert as_html(wrapped, 0, PROSE).count("<p>") == 2


@pytest.mark.parametrize(
    ("after", "machine_part"),
    [
        ('one two. three. "four five.', '"four five.'),
        ("Three. “Four five.", "“Four five."),
        ("One two.", ""),
        ("five.", "five."),
    ],
)
def test_a_place_follows_its_words(after, machine_part):
    before = "One  two. Three. “Four five."
    assert after[place_after(before, before.index("“"), after) :] == machine_part


def test_excerpts_of_one_story_may_overlap_and_those_of_two_may_not():
    words = [f"w{number}" for number in range(60)]
    first, second = " ".join(words[:55]), " ".join(words[3:])
    texts = [("a", first), ("a", second), ("a", first), ("b", second + " more")]
    prepared = prepare([Text(story=story, original=text) for story, text in texts], default_recipe(PROSE), "en")
    assert [text.left_out for text in prepared] == ["", "", LeftOut.DUPLICATE, LeftOut.DUPLICATE]


def test_an_imported_continuation_gets_the_mark_of_its_opening():
    recipe = Recipe(**vars(default_recipe(PROSE)) | {"opening_words": 2})
    texts = [
        Text(story="a", original="It rained. We stayed in all day."),
        Text(story="a", source="goes-on", original="It rained. The streets shone."),
        Text(story="a", source="own", original="Rain fell. The roofs shone."),
    ]
    assert [text.given for text in prepare(texts, recipe, "en")] == [11, 11, 0]
