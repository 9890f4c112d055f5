import json
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.studies import open_study
from results.analysis import Analysis
from results.report.methods import methods
from tests.making import article_rows, command, finish, make_pool, make_study, prose
from whowrote.articles.auditing import Audit
from whowrote.articles.models import Article, Pool
from whowrote.articles.text.audit import find_giveaways
from whowrote.articles.text.bodies import prepare_one
from whowrote.articles.text.kinds import NEWS
from whowrote.articles.text.preparation import prepare
from whowrote.articles.text.recipe import LeftOut, Recipe, Text
from whowrote.articles.text.sentences import count_words, is_finished
from whowrote.articles.text.units import cut
from whowrote.errors import Refusal

UNCUT = Recipe(min_words=0, max_words=0)


@pytest.mark.parametrize(
    ("original", "body"),
    [
        ("One\u00a0 two.\n\n\tThree.", "One two. Three."),
        ("“It’s «fine»” — he said…", '"It\'s "fine"" - he said...'),
        (
            "## Heading.\n**Bold** and *slanted* [words](https://a.example).",
            "Heading. Bold and slanted words.",
        ),
        ("It cost Â£5 &amp; more.", "It cost £5 & more."),
        ("Friday, January 4, 2019\u00a0\n\nA bus crashed.", "A bus crashed."),
        ("LONDON (Reuters) - A bus crashed. /ritzau/", "A bus crashed."),
        ("Sure! Here is the article:\n\nA bus crashed.\n\nLet me know if you want more.", "A bus crashed."),
        ("**Storm hits coast**\n\nA bus crashed.", "A bus crashed."),
        (
            "Storm hits coast towns hard, and 2 * 3 * 4 is 24.",
            "Storm hits coast towns hard, and 2 * 3 * 4 is 24.",
        ),
        ("In 2019 a bus crashed.\nNobody died.", "In 2019 a bus crashed. Nobody died."),
    ],
)
def test_the_recipe_removes_form_and_leaves_words(original, body):
    assert prepare_one(Text(original=original, headline="Storm hits coast"), UNCUT, "en").body == body


@given(st.integers(0, 999), st.integers(5, 60), st.integers(0, 60))
def test_a_cut_is_a_start_of_the_text_that_ends_a_sentence_within_the_range(seed, least, more):
    text = prose(random.Random(seed), 90)
    body = cut(text, NEWS, "en", least, least + more)
    ends = [count_words(text[: i + 1]) for i, letter in enumerate(text) if letter == "."]
    fitting = [count for count in ends if least <= count <= least + more]
    assert (body and count_words(body)) == max(fitting, default=None)
    assert body is None or (text.startswith(body) and is_finished(body))


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("zh", "今天市议会讨论了新的港口计划。"),
        ("ja", "市議会は今日、新しい港の計画を話し合った。"),
        ("th", "วันนี้สภาเมืองหารือแผนท่าเรือใหม่ "),
    ],
)
def test_languages_without_spaces_are_cut_too(language, sentence):
    body = prepare_one(Text(original=sentence * 60), Recipe(), language)
    assert not body.left_out
    assert 100 <= count_words(body.body) <= 150
    assert body.body.endswith(sentence.strip())


def test_duplicates_copies_and_refusals_are_left_out_with_their_stories():
    a, b, c, d = (prose(random.Random(seed)) for seed in range(4))
    texts = [
        Text("a", story="a", original=a),
        Text("near", story="near", original=a.replace(a.split()[40], "changed", 1)),
        Text("b", story="b", original=b),
        Text("copy", "bot", "b", original=b),
        Text("c", story="c", original=c),
        Text("refusal", "bot", "c", original=f"I'm sorry, but I can't write that. {d}"),
    ]
    assert [text.left_out for text in prepare(texts, Recipe(), "en")] == [
        *("", LeftOut.DUPLICATE, LeftOut.STORY, LeftOut.COPIED, LeftOut.STORY, LeftOut.REFUSAL)
    ]


@pytest.mark.django_db
def test_the_originals_are_kept_so_a_recipe_can_be_taken_back():
    rows = article_rows(4, words=300)
    make_pool(rows)
    command("prepare", "pool")
    assert all(100 <= words <= 150 for words in Article.objects.values_list("words", flat=True))
    command("prepare", "pool", "--max-words", 0)
    assert list(Article.objects.order_by("id").values_list("body", flat=True)) == [row["body"] for row in rows]


@pytest.mark.django_db
def test_a_split_is_by_story_and_seeded():
    make_pool(article_rows(20, "ab", words=10))

    def split(seed):
        command("split", "pool", "--finetune", 20, "--train", 40, "--validation", 10, "--seed", seed)
        return set(Article.objects.values_list("story", "split"))

    assert Counter(name for _, name in split(1)) == {"finetune": 4, "train": 8, "validation": 2, "test": 6}
    assert split(1) == split(1) != split(2)


def audit(pool="pool"):
    return json.loads(command("audit", pool, "--json"))


@pytest.mark.django_db
def test_the_audit_names_the_four_giveaways_and_the_recipe_removes_them(data):
    command("import_articles", "pool", data / "english-news/unprepared.csv", "--kind", "news")
    found = {finding["cue"]: (finding["human"], finding["machine"]) for finding in audit()["findings"]}
    assert found.keys() == {"line breaks", "unfinished last sentence", "broken characters", "curly quotes"}
    assert found["line breaks"] == pytest.approx((0, 0.94), abs=0.005)
    command("prepare", "pool")
    assert audit()["findings"] == []


def test_a_worker_audits_a_large_pool_once_until_it_changes(data, researcher, monkeypatch, settings, tmp_path):
    command("import_articles", "pool", data / "english-news/unprepared.csv", "--kind", "news")
    pool = Pool.named("pool")
    page, api = f"/admin/pools/{pool.pk}/audit/", f"/api/pools/{pool.pk}/audit/"
    direct = Audit.of(pool.articles.texts(), pool.recipe, pool.language)
    settings.CACHE = tmp_path
    monkeypatch.setattr("whowrote.articles.auditing.QUICK_ARTICLES", 100)
    assert (researcher.get(page).status_code, researcher.get(api).status_code) == (302, 202)
    assert finish(pool.jobs.get()).message == "The audit is done. Things to fix: 4."
    assert researcher.get(page).context["audit"] == direct
    assert researcher.get(api).json() == audit()
    command("prepare", "pool")
    assert researcher.get(api).status_code == 202


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["danish-news/articles.csv", "english-news/articles.csv"])
def test_clean_reference_pools_open_without_an_override(data, path):
    command("import_articles", "pool", data / path, "--kind", "news")
    assert audit()["findings"] == []
    assert "is open" in command("create_study", "study", "--pool", "pool", "--open")


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("cue", "spoil"),
    [
        ("length", lambda row: {"body": " ".join(row["body"].split(". ")[:3]) + "."}),
        ("Markdown", lambda row: {"body": f"**Big news.** {row['body']}"}),
        ("long dashes", lambda row: {"body": row["body"].replace(" ", " — ", 1)}),
        ("chatbot preamble", lambda row: {"body": f"Here is the article: {row['body']}"}),
        ("dateline", lambda row: {"body": f"PARIS (AP) - {row['body']}"}),
        ("echoed headline", lambda row: {"body": f"{row['headline']}. {row['body']}"}),
        ("model's reasoning", lambda row: {"body": f"<think>Okay. They want news.</think> {row['body']}"}),
        ("special tokens", lambda row: {"body": f"{row['body']}<|endoftext|>"}),
        ("line breaks written as \\n", lambda row: {"body": row["body"].replace(". ", ".\\n\\n", 1)}),
        ("space before a stop or comma", lambda row: {"body": row["body"].replace(".", " .")}),
        ("no space after a stop", lambda row: {"body": row["body"].replace(". ", ".")}),
        ("one letter case", lambda row: {"body": row["body"].lower()}),
        ("stock headline “untitled”", lambda row: {"headline": "untitled"}),
        ("headline", lambda row: {"headline": "NA"}),
        ("headline", lambda row: {"headline": ""}),
        ("stock ending “in conclusion”", lambda row: {"body": f"{row['body']} In conclusion, it ended."}),
        ("stock opening “breaking news”", lambda row: {"body": f"Breaking news today. {row['body']}"}),
    ],
)
def test_each_giveaway_is_found_and_one_fix_removes_it(cue, spoil):
    make_pool([row | spoil(row) if row["source"] == "bot" else row for row in article_rows(24)])
    assert cue in [finding["cue"] for finding in audit()["findings"]]
    command("audit", "pool", "--fix")
    assert audit()["findings"] == []
    assert Article.objects.usable().count() >= 40


def test_clean_pools_get_no_finding_however_many_cues_there_are():
    for seed in range(15):
        chance = random.Random(seed)
        texts = [
            Text(
                source=source,
                body=prose(chance, chance.randint(20, 60), source != "human")
                + chance.choice(["", "", "\n", "’", " —"]),
            )
            for source in ("human", "a", "b") * 20
        ]
        assert find_giveaways(texts, "en", NEWS) == []


@pytest.mark.django_db
def test_copies_and_stories_across_splits_are_flagged_and_fixed():
    rows = article_rows(6) + article_rows(1, (), split="finetune", seed=1)
    rows[1]["body"], rows[3]["body"], rows[5]["split"] = rows[0]["body"], rows[-1]["body"], "train"
    make_pool(rows)
    leaks = {leak["leak"]: leak["articles"] for leak in audit()["leaks"]}
    assert leaks["machine text copied from a human text"] == [rows[1]["id"], rows[3]["id"]]
    assert leaks["stories that cross splits"] == [rows[4]["id"], rows[5]["id"]]
    command("audit", "pool", "--fix")
    assert audit()["leaks"] == []
    assert Article.objects.get(key=rows[4]["id"]).split == "train"


@pytest.mark.django_db
def test_a_visible_giveaway_blocks_opening_until_it_is_overruled_on_the_record():
    pool = make_pool([row | {"headline": row["headline"] * (row["source"] == "human")} for row in article_rows()])
    study = make_study(pool, draft=True)
    with pytest.raises(Refusal, match="headline: human 100%, machine 0%"):
        open_study(study)
    open_study(study, "That is what we study")
    assert "headline: human 100%, machine 0%" in methods(Analysis(study))[0]
    assert "That is what we study" in methods(Analysis(study))[0]
    assert make_study(pool, "unseen", conditions=[{"name": "hidden", "show_headline": False}]).state == "open"


@pytest.mark.django_db
def test_an_edit_in_the_admin_goes_through_the_recipe(researcher):
    make_pool(article_rows(2))
    command("prepare", "pool", "--min-words", 1)
    article = Article.objects.first()
    form = {"original": "A “new”\r\ntext.", "source": "Human", "story": article.story, "split": "train"}
    researcher.post(f"/admin/articles/article/{article.pk}/change/", form)
    article.refresh_from_db()
    assert (article.body, article.words, article.source) == ('A "new" text.', 3, "human")
    assert set(Article.objects.filter(story=article.story).values_list("split", flat=True)) == {"train"}
    assert article.key in researcher.get("/admin/articles/article/?q=new+text&split__exact=train").text


def test_an_abbreviation_in_a_script_without_capitals_is_no_giveaway():
    texts = [
        Text(source=source, body=f"市议会今天开会{word}。") for source, word in (("human", "GDP"), ("bot", "了"))
    ] * 30
    assert [finding.cue for finding in find_giveaways(texts, "zh", NEWS) if "case" in finding.cue] == []


def test_a_generated_text_matches_its_human_text_where_that_stays_whole():
    long = prose(random.Random(0), 900)
    assert prepare_one(Text(original=long), UNCUT, "en").body == long
    assert count_words(prepare_one(Text(source="bot", original=long, aim=630), UNCUT, "en").body) in range(624, 637)
