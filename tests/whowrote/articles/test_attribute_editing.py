"""Editing, filtering and exporting attributes."""

import pytest

from tests.making import article_rows, command, make_pool
from tests.whowrote.articles.test_editing import ARTICLES, save
from tests.whowrote.articles.test_exporting import rows_of

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pool():
    made = make_pool(article_rows(3, ("bot", "other")))
    made.articles.update(attributes={"genre": "ode", "year": "1819"})
    return made


def typed(*rows):
    return {"typed_attributes-name": [row[0] for row in rows], "typed_attributes-value": [row[1] for row in rows]}


def patch(client, article, **changes):
    return client.patch(f"/api/articles/{article.pk}/", changes, "application/json")


def of_story(pool, story="test0-0"):
    return dict(pool.articles.filter(story=story).values_list("source", "attributes"))


@pytest.mark.parametrize("door", ["page", "api"])
def test_an_edit_reaches_the_versions_that_inherited_the_value(pool, researcher, door):
    pool.articles.filter(key="test0-0-other").update(attributes={"genre": "rap", "year": "1819", "poet": "none"})
    human = pool.articles.get(key="test0-0-human")
    if door == "page":
        save(researcher, human, **typed(("genre", "elegy"), ("year", ""), ("Poet", " Keats\r\nJohn "), ("", "")))
    else:
        patch(researcher, human, attributes={"Genre": "elegy", "year": None, "Poet": "Keats\nJohn"})

    edited = {"genre": "elegy", "poet": "Keats\nJohn"}
    assert of_story(pool) == {"human": edited, "bot": edited, "other": {"genre": "rap", "poet": "none"}}
    assert of_story(pool, "test0-1")["bot"] == {"genre": "ode", "year": "1819"}


def test_an_edit_changes_only_what_it_names_and_a_versions_reaches_nobody(pool, researcher):
    bot = pool.articles.get(key="test0-0-bot")
    save(researcher, bot, headline="Another")
    patch(researcher, bot, attributes={"genre": "rap"})
    same = {"genre": "ode", "year": "1819"}
    assert of_story(pool) == {"human": same, "bot": {"genre": "rap", "year": "1819"}, "other": same}


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([("", "<b>ode")], "needs a name"),
        ([("genre", "<b>ode"), ("GENRE", "elegy")], "is given twice"),
        ([("a=b", "<b>ode")], "cannot be a name"),
        ([("a\0", "<b>ode")], "cannot be stored"),
    ],
)
def test_a_slip_is_named_and_what_was_typed_stays(pool, researcher, rows, said):
    article = pool.articles.first()
    page = save(researcher, article, **typed(*rows)).text
    assert said in page
    assert "&lt;b&gt;ode</textarea>" in page
    assert patch(researcher, article, attributes=dict(rows)).status_code == 400
    assert of_story(pool)["human"] == {"genre": "ode", "year": "1819"}


@pytest.mark.parametrize(("name", "value"), [("genre", "a=b & c"), ("2020", "true"), ('a"__b.c', "7"), ("år", "null")])
def test_the_list_and_the_api_filter_on_any_name_and_value(pool, researcher, name, value):
    pool.articles.update(attributes={name: "else"})
    pool.articles.filter(story="test0-1").update(attributes={name: value})
    pool.articles.filter(story="test0-2").update(attributes={})

    def listed(query):
        page = researcher.get(ARTICLES, {"pool__id__exact": pool.pk} | query)
        return [article.story for article in page.context["cl"].result_list]

    for wanted, story in ((value, "test0-1"), ("", "test0-2")):
        assert listed({f"attribute:{name}": wanted}) == [story] * 3
        answer = researcher.get("/api/articles/", {"pool": pool.pk, "attribute": f"{name}={wanted}"}).json()
        assert [row["story"] for row in answer["results"]] == [story] * 3
    assert listed({"q": f"{name}={value}"}) == ["test0-1"] * 3
    assert researcher.get("/api/articles/", {"attribute": "genre"}).status_code == 400


def test_the_list_offers_groups_and_not_what_each_story_has_to_itself(researcher):
    pool = make_pool(article_rows(20))
    for article in pool.articles.all():
        article.attributes = {"url": f"at {article.story}", "genre": "ode"}
        article.save()
    page = researcher.get(ARTICLES, {"pool__id__exact": pool.pk}).text
    assert "attribute%3Agenre=ode" in page
    assert "attribute%3Aurl" not in page


@pytest.mark.parametrize("options", [(), ("--all",), ("--originals",)])
def test_an_export_carries_them_safely_under_names_of_their_own(pool, options):
    pool.articles.update(attributes={})
    plain = list(rows_of(command("export_articles", "pool", *options))[0])
    assert plain[:7] == ["id", "source", "story", "split", "headline", "subheading", "body"]
    assert plain[7:] == (["left_out"] if options else [])

    attributes = {"source": "BBC", "attribute_source": "wire", "=sum": "=1+1", "mood": "-0.50", "left_out": "no"}
    pool.articles.filter(key="test0-0-human").update(attributes=attributes)
    first, second, *_ = rows_of(command("export_articles", "pool", *options))
    assert (first["source"], second["mood"]) == ("human", "")
    assert {name: cell for name, cell in first.items() if name not in plain} == {
        "'=sum": "'=1+1",
        "attribute_source": "wire",
        "attribute_left_out": "no",
        "mood": "-0.50",
        "attribute_attribute_source": "BBC",
    }


def test_an_export_imports_with_the_same_attributes(pool, tmp_path):
    attributes = {"genre": "=ode", "mood": "-0.50", "label": "x", "title": "Sir", "task": "One\ntwo"}
    pool.articles.filter(story="test0-0").update(attributes=attributes)
    command("export_articles", "pool", "--originals", "--output", tmp_path / "articles.csv")
    command("import_articles", "again", tmp_path / "articles.csv")
    assert command("export_articles", "again") == command("export_articles", "pool")
