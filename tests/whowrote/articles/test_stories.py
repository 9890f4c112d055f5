import csv
import json
import random

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F

from tests.making import command, make_pool, make_study, prose
from tests.visitors import Visitor
from whowrote.articles.models import Pool

pytestmark = pytest.mark.django_db


def scored_rows(path, *, stories):
    with path.open(encoding="utf-8-sig") as stream:
        rows = [row for row in csv.DictReader(stream) if row["split"] == "test"]
    return rows if stories else [{name: row[name] for name in ("id", "source", "body")} for row in rows]


def auroc_of_tfidf(rows, name):
    make_pool(rows, name)
    command("detect", name, "tfidf")
    return json.loads(command("results", "--pool", name, "--json"))["judges"][0]["auroc"]


def continued(stories):
    """Each machine text goes on from the first 30 words of its human text."""
    chance, rows = random.Random(0), []
    for number in range(stories):
        opening = prose(chance, 30).replace(" the ", f" name{number} ")
        rows += [
            {"id": f"{source}{number}", "source": source, "body": f"{opening} {prose(chance, 80)}"}
            for source in ("human", "bot")
        ]
    return rows


def stories_of(pool):
    return dict(pool.articles.filter(source="bot").values_list("key", "story"))


@pytest.mark.parametrize("name", ["encyclopedia", "polished"])
def test_a_detector_does_as_well_without_the_story_column_as_with_it(data, name):
    path = data / "small-pools" / f"{name}.csv"
    told = auroc_of_tfidf(scored_rows(path, stories=True), "told")
    assert auroc_of_tfidf(scored_rows(path, stories=False), "untold") == pytest.approx(told, abs=0.06)


def test_folds_keep_versions_together_that_were_parted_by_hand(data):
    told = auroc_of_tfidf(scored_rows(data / "small-pools/polished.csv", stories=True), "pool")
    Pool.named("pool").articles.update(story=F("key"))
    command("detect", "pool", "tfidf")
    judges = json.loads(command("results", "--pool", "pool", "--json"))["judges"]
    assert [judge["auroc"] for judge in judges] == pytest.approx([told, told], abs=0.06)


def test_versions_stay_together_in_splits_and_never_reach_one_participant():
    pool = make_pool(continued(24))
    assert stories_of(pool) == {f"bot{number}": f"human{number}" for number in range(24)}
    command("split", "pool", "--train", 50)
    splits = dict(pool.articles.values_list("key", "split"))
    assert all(splits[f"bot{number}"] == splits[f"human{number}"] for number in range(24))

    study = make_study(pool, trials=12)
    Visitor("/s/study/").finish()
    shown = study.participants.get().trials.values_list("item__places__snapshot__body", flat=True)
    assert len({body[:80] for body in shown}) == 12


def test_versions_are_found_across_two_files_in_either_order(tmp_path):
    rows = continued(12)
    for name, files in {"one": (rows[0::2], rows[1::2]), "other": (rows[1::2], rows[0::2])}.items():
        for file in files:
            make_pool(file, name)
        assert stories_of(Pool.named(name)) == {f"bot{number}": f"human{number}" for number in range(12)}


def test_versions_are_found_where_the_story_column_only_numbers_the_rows():
    pool = make_pool([row | {"story": f"row {row['id']}"} for row in continued(12)])
    assert stories_of(pool) == {f"bot{number}": f"row human{number}" for number in range(12)}


def test_a_story_with_a_human_article_is_as_the_file_gives_it():
    pool = make_pool([row | {"story": str((place + 1) // 2 % 12)} for place, row in enumerate(continued(12))])
    assert stories_of(pool) == {f"bot{number}": str((number + 1) % 12) for number in range(12)}


def test_unrelated_articles_keep_their_own_stories(data):
    command("import_articles", "pool", data / "danish-news/articles.csv")
    assert Pool.named("pool").articles.values("story").distinct().count() == 96


@pytest.mark.django_db(transaction=True)
def test_an_upgrade_finds_stories_and_generators_and_marks_the_runs_that_leaked(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    executor = MigrationExecutor(connection)
    latest, first = executor.loader.graph.leaf_nodes(), [("articles", "0001_initial"), ("detectors", "0001_initial")]
    executor.migrate(first[:1])
    then = MigrationExecutor(connection).migrate(first[1:]).apps
    pool = then.get_model("articles", "Pool").objects.create(name="pool")
    for row in continued(12):
        written = {"settings": {"model": "gpt2"}} if row["id"] == "bot0" else {}
        about = {"key": row["id"], "story": row["id"], "source": row["source"], "provenance": written}
        then.get_model("articles", "Article").objects.create(pool=pool, original=row["body"], words=110, **about)
    for name, story in (("leaked", "bot0"), ("sound", "human0")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "training.json").write_text(json.dumps([{"key": "bot0", "story": story}]))
        then.get_model("detectors", "Run").objects.create(pool=pool, name=name, method="tfidf", saved=name)
    MigrationExecutor(connection).migrate(latest)

    upgraded = Pool.named("pool")
    assert stories_of(upgraded) == {f"bot{number}": f"human{number}" for number in range(12)}
    assert list(upgraded.articles.exclude(generator=None).values_list("key", "generator__model")) == [("bot0", "gpt2")]
    assert [run.name for run in upgraded.detector_runs.all() if "figures are wrong" in str(run.notes)] == ["leaked"]
