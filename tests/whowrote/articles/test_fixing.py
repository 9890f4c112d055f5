import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.making import article_rows, command, finish, make_pool, prose
from whowrote.articles.models import Pool
from whowrote.articles.text.bodies import prepare_one
from whowrote.articles.text.cues import CUES
from whowrote.articles.text.fixes import Fix
from whowrote.articles.text.kinds import NEWS
from whowrote.articles.text.recipe import NO_RECIPE, Recipe, Text
from whowrote.articles.text.sentences import sentences

MARKED = {
    Fix.LINE_BREAKS: "It rained.\n\nIt poured.",
    Fix.CURLY_QUOTES: "She said “no”.",
    Fix.ANGLE_QUOTES: "He said «yes».",
    Fix.LONG_DASHES: "It was late — very late.",
    Fix.ELLIPSES: "Well… it ended.",
    Fix.ESCAPED_BREAKS: "It snowed.\\n\\n It thawed.",
    Fix.SPACED_STOPS: "It froze , too.",
    Fix.UNSPACED_STOPS: "It melted.Then it dried.",
    Fix.MARKDOWN: "It was **big** news.",
    Fix.BROKEN_CHARACTERS: "Salt &amp; sand helped.",
    Fix.SPECIAL_TOKENS: "It stopped <|endoftext|> there.",
}


def cues_in(body):
    return {cue.fix for cue in CUES if NEWS in cue.kinds and cue.test(Text(body=body))}


def state(pool):
    return list(pool.articles.order_by("id").values_list("key", "body", "left_out", "split"))


def spoiled(spoil, stories=24, **more):
    return make_pool([row | spoil(row) if row["source"] == "bot" else row for row in article_rows(stories, **more)])


def findings():
    return [finding["cue"] for finding in json.loads(command("audit", "pool", "--json"))["findings"]]


@given(st.sampled_from(list(MARKED)), st.permutations(list(MARKED.values())), st.booleans())
def test_a_fix_removes_its_own_cue_and_leaves_every_other(fix, marked, unedited):
    text = Text(source="bot", original=" ".join([prose(random.Random(0), 200), *marked]), unedited=unedited)
    recipe = Recipe(**vars(NO_RECIPE) | {"fixes": (fix,)})
    assert cues_in(text.original) == set(MARKED)
    assert cues_in(prepare_one(text, recipe, "en").body) == set(MARKED) - {fix}


def test_every_fix_says_what_it_does():
    assert all(fix.does for fix in Fix)


@pytest.mark.django_db
def test_the_fix_of_a_stock_opening_treats_both_classes_alike():
    pool = spoiled(lambda row: {"body": f"Breaking news: {row['body']} Breaking news came twice."}, words=40)
    command("audit", "pool", "--fix", "--only", "first-sentences")
    for text in pool.articles.texts():
        assert text.body == "".join(sentences(text.original, "en")[1:])
    assert not [cue for cue in findings() if "opening" in cue]


@pytest.mark.django_db
def test_a_preamble_costs_nobody_a_sentence():
    pool = spoiled(lambda row: {"body": f"Here is the article: {row['body']}"})
    assert "stock opening “here is”" in findings()
    command("audit", "pool", "--fix")
    assert [text.body for text in pool.articles.texts()] == [row["body"] for row in article_rows(24)]


@pytest.mark.django_db
def test_the_fix_of_an_unfinished_sentence_cuts_no_long_text_short():
    pool = spoiled(lambda row: {"body": f"{row['body']} And then the"}, words=600)
    command("audit", "pool", "--fix")
    assert [text.body for text in pool.articles.texts()] == [row["body"] for row in article_rows(24, words=600)]


@pytest.mark.django_db
def test_fixing_one_cue_leaves_unedited_output_otherwise_as_it_came():
    pool = spoiled(lambda row: {"body": f"“Hello”.\n{row['body']}"}, words=300)
    pool.articles.filter(source="bot").update(unedited=True)
    command("prepare", "pool")
    command("audit", "pool", "--fix", "--only", "curly-quotes")
    for text in pool.articles.filter(source="bot").texts():
        assert text.body == text.original.replace("“Hello”", '"Hello"')


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["english-news/unprepared.csv", "awkward/unequal-lengths.csv"])
def test_fixing_everything_does_what_it_said_and_can_be_undone(data, path):
    command("import_articles", "pool", data / path, "--kind", "news")
    pool = Pool.named("pool")
    before, found = state(pool), findings()
    forecast = command("audit", "pool", "--try").splitlines()[-2]
    assert state(pool) == before

    assert command("audit", "pool", "--fix").splitlines()[-1].startswith(forecast)
    assert findings() == []
    command("audit", "pool", "--undo")
    assert (state(pool), findings(), Pool.named("pool").stored_recipe) == (before, found, None)
    with pytest.raises(Exception, match="nothing to undo"):
        command("audit", "pool", "--undo")


@pytest.mark.django_db
def test_joining_splits_can_be_undone():
    rows = article_rows(6)
    rows[5]["split"] = "train"
    pool = make_pool(rows)
    before = state(pool)
    assert "Moved to another split: 1." in command("audit", "pool", "--fix")
    command("audit", "pool", "--undo", "--only", "splits")
    assert state(pool) == before


@pytest.mark.django_db
def test_a_fix_outlasts_a_new_recipe_and_reaches_new_articles():
    pool = spoiled(lambda row: {"body": f"“Hello”. {row['body']}"})
    command("audit", "pool", "--fix", "--only", "curly-quotes")
    command("prepare", "pool", "--no-tidy")
    make_pool([row | {"body": f"“New”. {row['body']}"} for row in article_rows(2, seed=1)])
    assert not pool.articles.filter(body__contains="“").exists()


def test_the_admin_shows_a_fix_before_it_applies_it_and_offers_to_undo_it(researcher):
    pool = spoiled(lambda row: {"body": row["body"].replace(" ", " — <b>", 1)})
    before, audit = state(pool), f"/admin/pools/{pool.pk}/audit/"
    page = researcher.get(f"{audit}try/?fix=long-dashes").text
    assert "Texts changed: 0 human, 24 machine." in page
    assert "<del>—</del><ins>-</ins> &lt;b&gt;" in page
    assert state(pool) == before

    researcher.post(audit, {"fix": "long-dashes"})
    finish(pool.jobs.get())
    assert 'name="undo" value="long-dashes"' in researcher.get(audit).text
    researcher.post(audit, {"undo": "long-dashes"})
    assert "0 human, 24 machine" in finish(pool.jobs.first()).message
    assert state(pool) == before


def test_the_api_tries_applies_and_undoes_fixes(researcher):
    pool = spoiled(lambda row: {"body": row["body"].replace(" ", " — ", 1)})
    api = f"/api/pools/{pool.pk}"
    assert researcher.get(f"{api}/try_fixes/").json()["fixes"] == ["long-dashes"]
    for action, left in (("fix", []), ("undo_fixes", ["long dashes"])):
        assert researcher.post(f"{api}/{action}/", {}, "application/json").status_code == 202
        finish(pool.jobs.first())
        assert findings() == left


def test_the_path_ticks_the_audit_only_while_the_pool_passes_it(researcher):
    pool = spoiled(lambda row: {"body": row["body"].replace(" ", " — ", 1)})

    def ticked():
        return [step.name for step in researcher.get("/admin/").context["steps"] if step.done]

    command("detect", "pool", "tfidf")
    assert ticked() == ["Articles", "Generate", "Detect"]
    command("audit", "pool", "--fix")
    assert "Audit" in ticked()
    make_pool([row | {"body": f"**Bold.** {row['body']}"} for row in article_rows(24, seed=1)[1::2]], pool.name)
    assert "Audit" not in ticked()


@pytest.mark.django_db
def test_generating_with_the_default_recipe_keeps_the_fixes(endpoint):
    pool = spoiled(lambda row: {"body": row["body"].lower()})
    command("audit", "pool", "--fix")
    command("generate", "pool", "--model", "mock", "--base-url", endpoint.url)
    assert [text.body.islower() for text in pool.articles.filter(source="mock").texts()] == [True] * 24


@pytest.mark.django_db
def test_generating_warns_that_the_fix_of_lengths_can_cut_human_texts(endpoint, capsys):
    spoiled(lambda row: {"body": " ".join(row["body"].split(". ")[:3]) + "."})
    command("audit", "pool", "--fix")
    said = command("generate", "pool", "--model", "mock", "--base-url", endpoint.url, "--try")
    assert "The pool matches lengths" in said + capsys.readouterr().err


@pytest.mark.django_db
def test_what_no_fix_removes_gets_another_way_and_a_text_that_a_fix_empties_its_reason():
    rows = [
        row | {"body": f"Big day. Experts say so. {row['body']}"} if row["source"] == "bot" else row
        for row in article_rows(24)
    ]
    rows[0]["body"] = "One sentence is all."
    make_pool(rows)
    assert "1, nothing left after a fix" in command("audit", "pool", "--fix")
    assert "--stock-phrase" in command("audit", "pool", "--fix")
