import json
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from tests.making import article_rows, as_csv, command, make_pool
from whowrote.articles.models import Article, Pool
from whowrote.errors import Refusal

pytestmark = pytest.mark.django_db


def sources():
    return Counter(Article.objects.values_list("source", flat=True))


@pytest.mark.parametrize(
    ("path", "options", "human", "machine"),
    [
        ("danish-news/articles.csv", [], 48, 48),
        ("danish-news/as-published/test_data_classifier.csv", ["--source", "1=human"], 48, 48),
        ("danish-news/as-published/all_classifier_predictions.csv", ["--source", "0=machine"], 48, 48),
        ("danish-news/as-published/gpt3_synthetic_articles_train_data.csv", ["--source", "0=gpt-3"], 0, 607),
        ("danish-news/as-published/dummy_scraped_data_1.csv", ["--source", "human"], 3, 0),
        ("danish-news/as-published/generate_gpt3_dummy_prompts.csv", [], 3, 0),
        ("english-news/articles.csv", [], 419, 1585),
        ("english-news/unprepared.csv", [], 125, 125),
        ("russian-news/train.csv", ["--paired-rows"], 150, 150),
        ("wikinews/wikinews_2019.csv", ["--source", "human"], 171, 0),
    ],
)
def test_every_reference_file_imports_once(data, path, options, human, machine):
    command("import_articles", "pool", data / path, *options)
    assert "Added nothing" in command("import_articles", "pool", data / path, *options)
    assert (sources()["human"], sources().total() - sources()["human"]) == (human, machine)


def test_pan_texts_take_their_labels_from_the_truth_file(data):
    truth = data / "pan/test-truth.jsonl"
    command("import_articles", "pan", data / "pan/dataset.jsonl", "--truth", truth, "--source", "0=human")
    labels = {row["id"]: row["label"] for row in map(json.loads, truth.read_text().splitlines())}
    assert {a.key: int(a.source == "machine") for a in Article.objects.all()} == labels


def test_pan_pairs_become_two_versions_of_a_story(tmp_path):
    (tmp_path / "pairs").write_text('{"id": "a", "text1": "One.", "text2": "Two."}\n')
    (tmp_path / "truth").write_text('{"id": "a", "is_human": [false, true]}\n')
    with pytest.raises(CommandError, match="truth file"):
        command("import_articles", "pan", tmp_path / "pairs")
    command("import_articles", "pan", tmp_path / "pairs", "--truth", tmp_path / "truth")
    assert set(Article.objects.values_list("story", "source", "body")) == {
        ("a", "machine", "One."),
        ("a", "human", "Two."),
    }


@pytest.mark.parametrize("labels", [("0", "1"), ("TRUE", "FALSE"), ("1.0", "0.0"), ("menneske", "maskine")])
def test_which_label_is_human_is_asked_and_never_guessed(labels):
    rows = [{"text": f"Text {label}.", "label": label} for label in labels]
    with pytest.raises(Refusal, match="Say which value means human"):
        make_pool(rows)
    assert not Pool.objects.exists()
    make_pool(rows, sources={labels[0]: "human"})
    assert Article.objects.get(source="human").body == f"Text {labels[0]}."
    assert sources().total() == 2


def test_a_row_can_hold_both_versions():
    make_pool([{"Title": "T", "Human text": "Mine.", "Machine text": "Its.", "Model": "bot"}])
    assert set(Article.objects.values_list("source", "body", "headline")) == {
        ("human", "Mine.", "T"),
        ("bot", "Its.", "T"),
    }
    assert Article.objects.values("story").distinct().count() == 1


def test_paired_rows_share_a_story():
    make_pool([{"Id": n, "Text": f"Text {n}.", "Class": "HM"[n % 2]} for n in range(4)], paired_rows=True)
    assert list(Article.objects.order_by("id").values_list("story", flat=True)) == ["0", "0", "2", "2"]


def test_an_unrecognised_text_column_is_not_mistaken_for_prompts():
    with pytest.raises(Refusal, match="body=prose"):
        make_pool([{"title": "T", "prose": "word " * 100}])


def test_problems_are_reported_by_row_and_nothing_is_stored():
    rows = article_rows(3)
    rows[1]["body"], rows[2]["split"], rows[3]["source"], rows[4]["body"] = "", "spare", "", "x" * 200_001
    with pytest.raises(Refusal) as refusal:
        make_pool(rows)
    assert str(refusal.value).splitlines()[1:] == [
        "Row 3: the text is empty.",
        "Row 4: the split “spare” is not one of finetune, train, validation, test.",
        "Row 5: the source is empty.",
        "Row 6: the text is longer than 200,000 characters.",
    ]
    assert not Article.objects.exists()


def test_an_id_never_silently_gets_another_text():
    rows = article_rows(1)
    make_pool(rows)
    with pytest.raises(Refusal, match=r"Row 2: the id .* is in the pool with another text"):
        make_pool([rows[0] | {"body": "Changed."}])


def test_an_export_reads_back_to_the_same_values(tmp_path):
    rows = [
        *article_rows(2),
        {**article_rows(1)[0], "id": "=1+1", "headline": "@home", "body": '- "Æ", he said.\nNext.'},
    ]
    make_pool(rows)
    (tmp_path / "out.csv").write_text(exported := command("export_articles", "pool"), newline="")
    command("import_articles", "copy", tmp_path / "out.csv")
    assert command("export_articles", "copy") == exported
    assert Article.objects.get(pool__name="copy", key="=1+1").body == rows[-1]["body"]


def test_the_admin_previews_and_asks_before_it_stores(researcher):
    pool = Pool.objects.create(name="pool")
    file = SimpleUploadedFile(
        "a.csv", as_csv([{"text": "By a person.", "label": 1}, {"text": "By a model.", "label": 0}])
    )
    preview = researcher.post(f"/admin/pools/{pool.pk}/upload/", {"file": file}).url
    assert "Say which value means human" in researcher.post(preview, {"import": ""}).text
    assert "This will add 1 human articles and 1 machine" in researcher.post(preview, {"label 1": "human"}).text
    assert not Article.objects.exists()
    researcher.post(preview, {"label 1": "human", "import": ""})
    assert Article.objects.get(source="human").body == "By a person."


def test_a_human_article_never_becomes_a_generators_by_its_spelling():
    rows = [
        {"text": f"Text {n}.", "source": source} for n, source in enumerate(["bot", "Human.", "ｈｕｍａｎ", "humna"])
    ]
    with pytest.raises(Refusal, match="holds “humna”"):
        make_pool(rows)
    make_pool(rows, sources={"humna": "human"})
    assert sources() == {"bot": 1, "human": 3}


def test_a_human_text_that_is_repeated_for_each_generator_is_one_article_and_one_story():
    make_pool([{"human": "Mine.", "machine": f"By {name}.", "model": name} for name in ("one", "two")])
    assert sources() == {"human": 1, "one": 1, "two": 1}
    assert Article.objects.values("story").distinct().count() == 1


def test_a_column_of_outlets_is_not_taken_for_the_authors():
    make_pool([{"text": f"By {who}.", "source": "The Post", "label": who} for who in ("human", "machine")])
    assert sources() == {"human": 1, "machine": 1}


@pytest.mark.parametrize(
    "file",
    [
        b'"text","label","title","story"\n"One.","human",NA,NA\n"Two.","bot",#N/A,NA\n',
        b'{"text": "One.", "label": "human", "title": NaN, "story": NaN}\n'
        b'{"text": "Two.", "label": "bot", "story": NaN}',
    ],
)
def test_what_r_and_pandas_write_for_nothing_is_nothing(file):
    articles = make_pool(file).articles.all()
    assert [article.headline for article in articles] == ["", ""]
    assert len({article.story for article in articles}) == 2


@pytest.mark.parametrize("labels", [("Human", "gpt"), ("0", "1")])
def test_a_declared_source_does_not_overwrite_labels(labels):
    rows = [{"text": f"Text {label}.", "label": label} for label in labels]
    with pytest.raises(Refusal, match="cannot all be human"):
        make_pool(rows, all_from="human")
    make_pool(rows, all_from="human", columns={"source": ""})
    assert sources() == {"human": 2}
