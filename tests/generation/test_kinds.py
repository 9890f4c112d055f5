"""Each kind of text, from its import through generation and the audit to a trial page."""

import ast
import random
import re

import pytest
from django.core.management import CommandError

from tests import kinds
from tests.endpoints import completion
from tests.making import command, make_pool, make_study, prose
from tests.visitors import Visitor
from whowrote.articles.auditing import audit_pool
from whowrote.articles.preparing import change_kind
from whowrote.errors import Refusal

pytestmark = pytest.mark.django_db(transaction=True)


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
