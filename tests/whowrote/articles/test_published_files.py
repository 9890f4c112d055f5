"""Data sets as groups publish them: folders, several files, lists, and labels beside generators."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.making import command, make_pool
from tests.saving import LONG, workbook, zipped
from whowrote.articles.models import Article, Pool
from whowrote.errors import Refusal

pytestmark = pytest.mark.django_db

FOLDER = {"essays/human/1.txt": "Mine.", "essays/human/2.txt": "Also mine.", "essays/ours/1.txt": "Its."}
FROM_THE_FOLDER = [
    ("human/1", "human", "1", "Mine."),
    ("human/2", "human", "2", "Also mine."),
    ("ours/1", "ours", "1", "Its."),
]


def stored(*fields):
    fields = fields or ("key", "source", "story", "original")
    return list(Article.objects.order_by("id").values_list(*fields))


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def uploads(files):
    return [SimpleUploadedFile(name, content) for name, content in files.items()]


def unchanged(page):
    """What a browser sends for a preview in which nothing was touched."""
    form = page.context["form"]
    return {name: form.data[name] for name in form.fields if form.data.get(name) is not None}


def test_a_folder_its_zip_and_its_subfolders_give_the_same_articles(tmp_path):
    for name, text in (FOLDER | {"essays/notes.txt": "To do.", "essays/ours/3.txt": "\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    summary = command("import_articles", "pool", tmp_path / "essays")
    assert stored() == FROM_THE_FOLDER
    assert "“essays/notes.txt”" in summary
    assert "“essays/ours/3.txt”" in summary

    (tmp_path / "a.zip").write_bytes(zipped(FOLDER))
    for again in (["a.zip"], ["essays/human"], ["essays/human", "essays/ours"]):
        assert "Added nothing" in command("import_articles", "pool", *(tmp_path / name for name in again))


def test_folders_give_the_split_and_keep_equal_names_apart():
    paths = [
        f"{split}/{source}/{genre}/1.txt"
        for split in ("train", "test")
        for source in ("human", "gpt4")
        for genre in "ab"
    ]
    make_pool(zipped({path: f"In {path}" for path in paths}))
    article = Article.objects.get(key="train/gpt4/b/1")
    assert (article.source, article.split, article.story) == ("gpt4", "train", "train/b/1")
    assert article.attributes == {"other_folder": "b"}
    assert len(set(stored("story"))) == 4


def test_splits_that_are_imported_one_at_a_time_share_no_story():
    for split in ("train", "test"):
        make_pool(zipped({f"{split}/{source}/1.txt": f"By {source} for {split}." for source in ("human", "gpt4")}))
    assert set(stored("story", "split")) == {("train/1", "train"), ("test/1", "test")}


def test_folders_that_may_be_outlets_are_asked_about():
    data = zipped({"BBC/1.txt": "One.", "Post/1.txt": "Two."})
    with pytest.raises(Refusal, match="“folder” holds “BBC”, “Post”"):
        make_pool(data)
    make_pool(data, all_from="human")
    assert stored("story", "attributes") == [("BBC/1", {"folder": "BBC"}), ("Post/1", {"folder": "Post"})]


def test_text_files_are_read_in_their_own_encodings_and_as_written():
    text = "  Blåbær på en ø,\n\n'= og så én gang til."
    files = {"1.txt": text.encode("utf-8-sig"), "2.txt": text.encode("utf-16"), "3.txt": text.replace("\n", "\r\n")}
    make_pool(zipped({f"human/{name}": content for name, content in files.items()}))
    assert stored("original") == [(text,)] * 3


@pytest.mark.parametrize(
    "data",
    [
        zipped({"Human.csv": "id,text\n1,Mine.\n", "gpt-3.5.jsonl": '{"id": 1, "body": "Its."}'}),
        workbook(**{"Human": [["id", "text"], [1, "Mine."]], "gpt-3.5": [["id", "text"], [1, "Its."]]}),
        json.dumps({"Human": [{"id": 1, "text": "Mine."}], "gpt-3.5": [{"id": 1, "text": "Its."}]}).encode(),
    ],
    ids=["files", "sheets", "keys"],
)
def test_the_names_of_parts_are_their_sources(data):
    make_pool(data)
    assert set(stored("key", "source", "original")) == {("Human/1", "human", "Mine."), ("gpt-3.5/1", "gpt-3.5", "Its.")}


def test_a_sheet_beside_the_human_one_is_no_generator_unasked():
    with pytest.raises(Refusal, match="holds “More”"):
        make_pool(workbook(Human=[["text"], ["Mine."]], More=[["text"], ["Mine too."]]))


def test_the_names_of_files_are_their_splits():
    files = {f"{name}-00000-of-00001.csv": f"text,label\nOf {name}.,human\n" for name in ("dev", "train")}
    make_pool(zipped(files))
    assert stored("split", "original") == [("validation", "Of dev."), ("train", "Of train.")]


def test_the_admin_and_the_api_take_several_files(researcher):
    files = {"human.zip": zipped({"1.txt": "Mine.", "2.txt": "Also mine."}), "ours.zip": zipped({"ours/1.txt": "Its."})}
    pool = Pool.objects.create(name="pool")
    preview = researcher.post(f"/admin/pools/{pool.pk}/upload/", {"file": uploads(files)}).url
    researcher.post(preview, unchanged(researcher.get(preview)) | {"import": ""})
    assert stored() == FROM_THE_FOLDER

    answer = researcher.post(f"/api/pools/{pool.pk}/import_articles/", {"file": uploads(files)})
    assert "Added nothing. 3 were there already." in answer.json()["message"]


@pytest.mark.parametrize("written", [None, repr, json.dumps, lambda texts: f"[{' '.join(map(repr, texts))}]"])
def test_each_answer_in_a_list_is_an_article_of_the_rows_story(written):
    row = {"id": "q", "human_answers": ["It's mine.", "Two\nlines."], "chatgpt_answers": ["By it."]}
    make_pool([row | {name: written(row[name]) for name in list(row)[1:]}] if written else lines(row))
    assert stored() == [
        ("q-human", "human", "q", "It's mine."),
        ("q-human-2", "human", "q", "Two\nlines."),
        ("q-chatgpt_answers", "chatgpt", "q", "By it."),
    ]


@pytest.mark.parametrize(
    ("lists", "texts"),
    [("texts", ["A: Hi.", "B: Ho."]), ("lines", ["A: Hi.\nB: Ho."]), ("paragraphs", ["A: Hi.\n\nB: Ho."])],
)
def test_the_researcher_says_what_another_list_holds(lists, texts):
    make_pool(lines({"dialogue": ["A: Hi.", "B: Ho."], "source": "human"}), lists=lists)
    assert stored("original") == [(text,) for text in texts]


def test_a_code_is_human_where_only_the_other_names_a_generator():
    rows = [{"text": "Mine.", "generated": 1, "model": ""}, {"text": "Its.", "generated": 0, "model": "gpt-4"}]
    make_pool(rows)
    assert stored("source", "original") == [("human", "Mine."), ("gpt-4", "Its.")]


def test_a_code_is_asked_about_where_both_name_something():
    rows = [{"text": "Mine.", "label": 0, "origin": "pupils"}, {"text": "Its.", "label": 1, "origin": "gpt-4"}]
    with pytest.raises(Refusal, match="Beside “0”, the column “origin” says “pupils”"):
        make_pool(rows)
    make_pool(rows, sources={"0": "human"})
    assert stored("source") == [("human",), ("gpt-4",)]


@pytest.mark.parametrize(
    ("row", "sources"),
    [
        ({"prompt": LONG * 2, "generated_text": "Its.", "model": "ours"}, ["ours"]),
        ({"machine_text": "Its."}, ["machine"]),
        ({"gpt4": "By one.", "claude": "By another."}, ["gpt4", "claude"]),
        ({"generation": "It wrote all of this.", "model": "ours"}, ["ours"]),
        ({"generated_text": "Mine after all.", "label": "human"}, ["human"]),
    ],
)
def test_a_file_of_machine_texts_only(row, sources):
    make_pool([row])
    assert stored("source") == [(source,) for source in sources]
    assert len(set(stored("story"))) == 1


def test_human_texts_under_an_unknown_name_do_not_become_an_attribute_unasked():
    rows = [{"reference": LONG * 2, "gpt4": "By it."}]
    with pytest.raises(Refusal, match="--column human=reference"):
        make_pool(rows)
    make_pool(rows, columns={"human": ""})
    assert stored("source") == [("gpt4",)]


def test_a_column_per_generator_beside_texts_that_are_all_human():
    make_pool([{"id": "a", "text": "Mine.", "gpt4": "By it."}], all_from="human")
    assert stored() == [("a", "human", "a", "Mine."), ("a-gpt4", "gpt4", "a", "By it.")]


@pytest.mark.parametrize("name", ["Article", "Story"])
def test_a_column_called_article_or_story_is_the_text_if_it_holds_texts(name):
    make_pool([{"Title": "T", name: "It was a dark night."}], all_from="human")
    make_pool([{"Title": "T", name: "no. 7"}])
    (text, _), prompt = stored("original", "story")
    assert (text, prompt) == ("It was a dark night.", ("", "no. 7"))
