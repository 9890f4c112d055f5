"""Each kind of text, from its import through generation and the audit to a trial page."""

import ast
import contextlib
import random
import re
import textwrap

import pytest
from django.core.management import CommandError

from tests import kinds
from tests.endpoints import completion
from tests.making import command, make_pool, make_study, prose
from tests.visitors import Visitor
from whowrote.articles.auditing import audit_pool
from whowrote.articles.preparing import change_kind
from whowrote.articles.text.kinds import PROSE
from whowrote.articles.text.showing import as_html
from whowrote.errors import Refusal

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.same_everywhere]


def chatbot(kind):
    """Too long, in a layout of its own, and with all that a chatbot adds."""

    def answer(request):
        chance = random.Random(request["seed"])
        if kind == "code":
            head = request["messages"][-1]["content"].rpartition("\n\n")[2]
            code = f"{head}\n{kinds.statements(chance)}" if head.startswith("def") else kinds.function(chance)
            return completion(f"Here is the code:\n\n```python\n{code}\n```\n\nIt adds up the items.")
        text = {
            "prose": lambda: "\n".join(prose(chance, 60) for _ in range(8)),
            "short": lambda: kinds.words(chance, 40, 50),
            "verse": lambda: "  \n".join(prose(chance, 6) for _ in range(20)),
            "dialogue": lambda: "\n\n".join(f"**{name}:** {prose(chance, 8)}" for name in ("Caller", "Agent") * 6),
        }[kind]()
        return completion(f"Sure! Here is the text:\n\n## A Title\n\n{text}")

    return answer


@pytest.fixture
def generated(endpoint):
    def generate(kind, *options, rows=None):
        pool = make_pool(rows or kinds.rows_of(kind), kind=kind)
        endpoint.answer = chatbot(kind)
        command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, *options)
        pool.refresh_from_db()
        return pool

    return generate


def versions(pool):
    humans = {article.story: article for article in pool.articles.usable().filter(source="human")}
    return [(humans[made.story], made) for made in pool.articles.usable().exclude(source="human")]


def gaps(text):
    return re.findall(r"\n\s*", text)


@pytest.mark.parametrize("way", ["opening", "rewrite"])
@pytest.mark.parametrize("kind", kinds.WRITERS)
def test_human_texts_stay_as_written_and_machine_versions_match_them(generated, kind, way):
    pool = generated(kind, "--prompt", way)
    pairs = versions(pool)
    assert sorted(human.body for human, _ in pairs) == sorted(row["body"] for row in kinds.rows_of(kind))
    for human, made in pairs:
        assert gaps(made.body) == gaps(human.body)
        assert not re.search(r"Sure|Title|\*\*|```|Here is", made.body)
        assert made.body[: made.given] == human.body[: human.given]
        assert bool(made.given) == (way == "opening")
        if kind in ("prose", "short"):
            assert abs(made.words - human.words) <= 6
        if kind == "code":
            assert len(ast.parse(made.body).body) == 1
    assert audit_pool(pool).lines() == []


@pytest.mark.parametrize(
    ("kind", "markup", "question"),
    [
        ("prose", "</p><p>", "this text"),
        ("short", "<p>", "this text"),
        ("verse", '<span class="line">  ', "this poem"),
        ("dialogue", '<p class="turn"><b>Agent:</b>', "this conversation"),
        ("code", "\n        ", "this code"),
    ],
)
def test_a_trial_page_shows_the_form_of_the_kind_and_the_given_opening(generated, kind, markup, question):
    make_study(generated(kind))
    visitor = Visitor("/s/study/").start()
    shown = re.search("<article.*</article>", visitor.html, re.S)[0]
    assert markup in shown
    assert '<span class="given">' in shown
    assert f"Who wrote {question}?" in visitor.text
    assert "shaded opening" in visitor.text


def test_the_researcher_can_remove_the_opening_and_have_it_back(generated):
    pool = generated("verse")
    marked = {article.key: (article.body, article.given) for article in pool.articles.all()}
    command("prepare", "pool", "--no-mark-opening")
    for article in pool.articles.all():
        body, given = marked[article.key]
        assert (article.body, article.given) == (body[given:], 0)
    command("prepare", "pool", "--mark-opening")
    assert {article.key: (article.body, article.given) for article in pool.articles.all()} == marked


def test_a_mark_that_one_generator_lacks_is_a_giveaway_with_a_fix(generated, endpoint):
    pool = generated("prose")
    command("generate", "pool", "--model", "other", "--base-url", endpoint.url, "--prompt", "rewrite")
    assert [finding.cue for finding in audit_pool(pool).findings] == ["an opening marked as given"]
    command("audit", "pool", "--fix", "--only", "openings")
    assert not pool.articles.exclude(given=0).exists()


def test_a_program_that_does_not_parse_or_is_another_one_is_asked_for_again(endpoint):
    pool = make_pool(kinds.rows_of("code", 1), kind="code")
    replies = ["    return (items", "def another(items):\n    return 1", "total = sum(items)\nreturn total * 2"]
    endpoint.answer = lambda request: completion(replies[min(2, len(endpoint.requests) - 1)])
    command("generate", "pool", "--model", "mock", "--base-url", endpoint.url)
    ((human, made),) = versions(pool)
    assert made.body == human.body[: human.given] + "    total = sum(items)\n    return total * 2"


def test_preparing_and_tidying_keep_every_line(db):
    for kind in kinds.WRITERS:
        pool = make_pool(kinds.rows_of(kind), name=kind, kind=kind)
        for options in ((), ("--tidy",)):
            command("prepare", kind, *options)
            assert [each.body for each in pool.articles.usable().order_by("pk")] == [
                r["body"] for r in kinds.rows_of(kind)
            ]


def test_the_kind_changes_until_something_is_generated(generated, endpoint):
    pool = make_pool(kinds.rows_of("prose"), name="essays", kind="news")
    command("prepare", "essays")
    assert max(pool.articles.values_list("words", flat=True)) <= 150
    change_kind(pool, "prose")
    assert all(article.body == article.original for article in pool.articles.all())

    with pytest.raises(Refusal, match="mock wrote for the kind verse"):
        change_kind(generated("verse"), "prose")


def test_a_poem_written_as_one_line_is_unusable(endpoint):
    make_pool(kinds.rows_of("verse", 2), kind="verse")
    with pytest.raises(CommandError, match="2 too few lines"):
        command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, "--prompt", "rewrite")


def test_of_programs_that_are_too_long_the_nearest_is_kept(endpoint):
    pool = make_pool(kinds.rows_of("code", 1), kind="code")
    lengths = [60, 25, 90, 40]
    endpoint.answer = lambda request: completion("    total = 1\n" * lengths[len(endpoint.requests) - 1])
    command("generate", "pool", "--model", "mock", "--base-url", endpoint.url)
    ((_, made),) = versions(pool)
    assert made.body.count("total = 1") == 25


def write(endpoint, answer, *options):
    """`answer` gets the prompt's last part, which is the opening, and a source of chance."""
    endpoint.answer = lambda request: completion(
        answer(request["messages"][-1]["content"].partition("\n\n")[2], random.Random(request["seed"]))
    )
    return command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, *options)


@pytest.mark.parametrize("way", ["opening", "boundary"])
@pytest.mark.parametrize("kind", ["prose", "verse", "dialogue"])
@pytest.mark.parametrize(
    "echo",
    ["{opening}{new}", "“{opening}{new}”", "A Plain Title\n\nWell, {opening}{new}", "{last}{new}", "好的：\n\n{new}"],
)
def test_no_echo_or_heading_gets_into_the_machines_part(endpoint, echo, kind, way):
    def answer(opening, chance):
        gap = "" if opening.endswith("\n") else " "
        last = " ".join(opening.split()[-5:])
        return echo.format(opening=opening + gap, last=f"{last}\n", new=f"Zebras {kinds.WRITERS[kind](chance) * 3}")

    pool = make_pool(kinds.rows_of(kind, 4), kind=kind)
    write(endpoint, answer, "--prompt", way)
    for options in ((), ("--tidy",)):
        command("prepare", "pool", *options)
        assert not pool.articles.exclude(left_out="").exists()
        for human, made in versions(pool):
            assert human.body.startswith(made.body[: made.boundary])
            assert made.body[made.boundary :].lstrip().startswith("Zebras")


def test_an_opening_that_comes_back_later_makes_a_text_unusable(endpoint):
    make_pool(kinds.rows_of("prose", 1), kind="prose")
    with pytest.raises(CommandError, match="repeats its opening"):
        write(endpoint, lambda opening, chance: f"{prose(chance, 50)} {opening} {prose(chance, 400)}")


def test_a_program_never_loses_its_opening(generated, endpoint):
    pool = generated("code")
    with pytest.raises(CommandError, match="can only be marked"):
        command("prepare", "pool", "--no-mark-opening")
    command("generate", "pool", "--model", "other", "--base-url", endpoint.url, "--prompt", "rewrite")
    command("audit", "pool", "--fix")
    assert [len(ast.parse(article.body).body) for article in pool.articles.usable()] == [1] * 24


def test_a_program_keeps_the_function_that_it_calls(endpoint):
    pool = make_pool(kinds.rows_of("code", 1), kind="code")
    helper = "def helper(x):\n" + "    x = x + 1\n" * 20 + "    return x"
    write(endpoint, lambda *_: f"    return helper(items)\n\n\n{helper}\n\n\ndef unused():\n    pass")
    ((_, made),) = versions(pool)
    assert made.body.endswith(helper)


def test_wrapped_lines_are_no_paragraphs_and_the_audit_names_them(generated):
    chance = random.Random(1)
    rows = [{"source": "human", "body": textwrap.fill(prose(chance), 60)} for _ in range(20)]
    pool = generated("prose", rows=rows)
    assert {as_html(each.body, each.given, PROSE).count("<p>") for each in pool.articles.all()} == {1}
    assert [finding.cue for finding in audit_pool(pool).findings] == ["wrapped lines"]
    command("audit", "pool", "--fix")
    assert not pool.articles.filter(body__contains="\n").exists()


@pytest.mark.parametrize("way", ["opening", "boundary"])
def test_a_version_of_an_opening_that_was_edited_is_written_again(generated, endpoint, way):
    pool = generated("prose", "--prompt", way)
    human, made = versions(pool)[0]
    pool.articles.filter(pk=human.pk).update(original=f"Redacted {human.original.partition(' ')[2]}")
    command("prepare", "pool")
    assert not pool.articles.usable().filter(story=human.story).exists()

    command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, "--prompt", way)
    assert pool.articles.usable().get(key=made.key).body.startswith("Redacted ")


def test_no_fix_empties_texts_without_sentence_ends(endpoint):
    rows = [row | {"body": row["body"].rstrip("!")} for row in kinds.rows_of("short", 20)]
    pool = make_pool(rows, kind="prose")
    write(endpoint, lambda _, chance: prose(chance, 40), "--prompt", "rewrite")
    with contextlib.suppress(CommandError):
        command("audit", "pool", "--fix")
    assert len(versions(pool)) == 20
