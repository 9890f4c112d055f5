import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.making import article_rows, command, finish, make_pool
from tests.whowrote.articles.test_editing import ARTICLES, save, state
from tests.whowrote.articles.test_exporting import rows_of
from whowrote.articles import previewing
from whowrote.articles.models import Pool

pytestmark = pytest.mark.django_db(transaction=True)

RECIPE = {"min_words": 20, "max_words": 40, "tidy": "on", "duplicates": "on"}
PROGRAM = "    def f(x):\n        return x < 1"


def texts(response, selector):
    return [node.text().strip() for node in LexborHTMLParser(response.text).css(selector)]


def test_five_tabs_lead_to_every_page(researcher, login):
    pool = make_pool()

    def links(url, selector):
        return [a.attributes["href"] for a in LexborHTMLParser(researcher.get(url).text).css(selector)]

    overview = researcher.get(pool.get_absolute_url())
    assert texts(overview, ".tabs a, .subtabs a") == ["Overview", "Articles", "Generate", "Audit", "Detect"]
    reached = {page for tab in links(pool.get_absolute_url(), ".tabs a") for page in [tab, *links(tab, ".subtabs a")]}
    names = ("upload", "stories", "prepare", "split", "tune", "generate", "audit", "detect", "leaderboard")
    assert reached >= {f"/admin/pools/{pool.pk}/{name}/" for name in names}
    assert all(links(page, "nav [aria-current=page]") == [page] for page in reached)
    assert texts(login("Analyst").get(f"/admin/pools/{pool.pk}/leaderboard/"), ".tabs a, .settings") == ["Leaderboard"]


def test_an_empty_pools_articles_tab_leads_to_the_upload(researcher):
    pool = Pool.objects.create(name="empty")
    tabs = LexborHTMLParser(researcher.get(pool.get_absolute_url()).text).css(".tabs a")
    assert tabs[1].attributes["href"] == f"/admin/pools/{pool.pk}/upload/"
    assert "no articles yet" in researcher.get(f"/admin/pools/{pool.pk}/prepare/").text
    assert "no story here" in researcher.get(f"/admin/pools/{pool.pk}/stories/").text


def test_a_storys_versions_stand_together_with_the_human_first(researcher):
    pool = make_pool(article_rows(12, ("bot", "other"))[::-1])
    address = f"/admin/pools/{pool.pk}/stories/"
    assert texts(researcher.get(address, {"page": 2}), ".story h2") == ["test0-1 test", "test0-0 test"]
    assert texts(researcher.get(address, {"story": "test0-3"}), "article .badge") == ["human", "other", "bot"]


def test_a_program_keeps_its_indentation_through_an_edit_and_on_every_page(researcher):
    pool = make_pool(article_rows(2))
    Pool.objects.update(kind="code")
    first, second = pool.articles.order_by("id")[:2]
    save(researcher, first, original="\r\n" + PROGRAM.replace("\n", "\r\n"))
    researcher.patch(f"/api/articles/{second.pk}/", {"original": PROGRAM + "0\n"}, "application/json")

    assert [article.original for article in pool.articles.order_by("id")[:2]] == [PROGRAM, PROGRAM + "0"]
    for address in (f"{ARTICLES}{first.pk}/change/", f"/admin/pools/{pool.pk}/stories/"):
        assert LexborHTMLParser(researcher.get(address).text).css_first("pre.code").text() == PROGRAM


def test_the_effect_that_is_shown_is_the_effect_that_comes(researcher):
    rows = article_rows(6, words=90)
    rows[0]["body"] = "Far too short."
    pool = make_pool(rows)
    before, address = state(pool), f"/admin/pools/{pool.pk}/prepare/"

    page = researcher.post(address, RECIPE | {"preview": ""})
    assert (state(pool), pool.jobs.count()) == (before, 0)
    assert texts(page, "#effect td")[:2] == ["6", "5"]
    assert "Would be left out: outside the word range" in page.text

    researcher.post(address, RECIPE)
    assert finish(pool.jobs.get()).message.startswith(texts(page, "#effect .notice")[0])
    example = pool.articles.get(key=rows[2]["id"])
    assert texts(page, "#effect .judged")[:2] == [example.original, example.body]
    assert texts(researcher.get(address), "#effect .notice") == ["No text changes."]


def test_the_form_starts_from_the_kinds_recipe(researcher):
    pool = make_pool(article_rows(4, words=300))
    for kind, most in (("news", "150"), ("verse", "0")):
        Pool.objects.update(kind=kind)
        page = researcher.get(f"/admin/pools/{pool.pk}/prepare/")
        assert LexborHTMLParser(page.text).css_first("[name=max_words]").attributes["value"] == most
        assert (texts(page, "#effect .notice") == ["No text changes."]) == (kind == "verse")


def test_a_recipe_that_cannot_be_has_no_effect(researcher):
    page = researcher.post(f"/admin/pools/{make_pool().pk}/prepare/", RECIPE | {"min_words": 50, "preview": ""})
    assert texts(page, "#effect p") == ["The fewest words (50) cannot exceed the most (40)."]


@pytest.mark.parametrize("is_one_story", [False, True])
def test_a_large_pool_is_sampled_and_says_so(researcher, monkeypatch, is_one_story):
    monkeypatch.setattr(previewing, "SAMPLE_ARTICLES", 10)
    pool = make_pool(article_rows(30))
    if is_one_story:
        pool.articles.update(story="all")
    page = researcher.post(f"/admin/pools/{pool.pk}/prepare/", RECIPE | {"preview": ""})
    assert "a sample of 10 of the 60 articles" in page.text
    assert page.context["effect"].changes.left_out == {}


def test_the_kind_is_changed_in_the_settings_and_the_api_which_say_what_it_did(researcher):
    pool = make_pool()
    settings = f"/admin/articles/pool/{pool.pk}/change/"
    page = researcher.post(settings, {"name": "poems", "language": "da", "kind": "verse"}, follow=True)
    assert "The kind of text is now verse," in page.text
    researcher.post(settings, {"name": "poems", "language": "da"})
    assert researcher.get(f"/api/pools/{pool.pk}/").json()["kind"] == "verse"

    answer = researcher.patch(f"/api/pools/{pool.pk}/", {"kind": "code"}, "application/json").json()
    assert (answer["kind"], answer["language"]) == ("code", "da")
    assert answer["message"].startswith("The settings are saved. The kind of text is now code,")
    assert researcher.patch(f"/api/pools/{pool.pk}/", {"kind": "haiku"}, "application/json").status_code == 400


def test_a_kind_that_is_refused_changes_no_setting(researcher, endpoint):
    pool = make_pool(article_rows(4, (), words=220))
    command("generate", "pool", "--model", "mock", "--base-url", endpoint.url)
    wanted = {"name": "poems", "language": "da", "kind": "verse"}

    page = researcher.post(f"/admin/articles/pool/{pool.pk}/change/", wanted, follow=True)
    (message,) = texts(page, ".messagelist li")
    assert message.startswith("Nothing was changed. mock wrote for the kind")
    assert researcher.patch(f"/api/pools/{pool.pk}/", wanted, "application/json").status_code == 400
    assert Pool.objects.values_list(*wanted).get() == ("pool", "en", pool.kind)


def test_a_new_pool_gets_the_kind_that_was_asked_for(researcher):
    researcher.post("/admin/articles/pool/add/", {"name": "a", "language": "en", "kind": "verse"})
    researcher.post("/api/pools/", {"name": "b", "kind": "code"}, "application/json")
    assert list(Pool.objects.values_list("kind", flat=True)) == ["verse", "code"]


def test_an_export_has_the_boundary_once_an_article_has_one():
    pool = make_pool(article_rows(2))
    assert "boundary" not in rows_of(command("export_articles", "pool"))[0]
    pool.articles.filter(source="human").update(original="Ét 😀 to tre.", body="Ét 😀.")
    pool.articles.filter(key="test0-0-bot").update(original_boundary=30, boundary=25)

    assert [row["boundary"] for row in rows_of(command("export_articles", "pool"))] == ["5", "25", "5", ""]
    originals = rows_of(command("export_articles", "pool", "--originals"))
    assert [row["boundary"] for row in originals] == ["12", "30", "12", ""]


@pytest.mark.parametrize(
    ("edited", "boundary"), [("Mine. Its own.", 6), ("All mine. Its.", 10), ("All mine. Its own.", None)]
)
def test_an_edit_moves_the_boundary_or_is_refused(researcher, edited, boundary):
    pool = make_pool(article_rows(2))
    mixed = pool.articles.filter(key="test0-0-bot")
    mixed.update(original="Mine. Its.", original_boundary=6)
    page = save(researcher, mixed.get(), original=edited)

    assert ("one at a time" in page.text) == (boundary is None)
    expected = (edited, boundary) if boundary else ("Mine. Its.", 6)
    assert mixed.values_list("original", "original_boundary").get() == expected
