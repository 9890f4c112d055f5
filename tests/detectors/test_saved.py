"""A saved detector gives the same text the same score for good."""

import json
import os
import random
import shutil
import time
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError

from detectors import runs
from detectors.models import Run
from tests.making import article_rows, command, make_pool, prose
from whowrote.articles.models import Article, Pool
from whowrote.errors import Refusal
from whowrote.neural import loading
from whowrote.server.file_cache import ArrayCache

pytestmark = pytest.mark.django_db(transaction=True)

TEXT = prose(random.Random(3), 30)


@pytest.fixture(autouse=True)
def pool(settings, tmp_path):
    settings.MODELS, settings.CACHE = tmp_path / "models", tmp_path / "cache"
    return make_pool(article_rows(8, split="train", words=60, seed=1) + article_rows(2, words=60))


@pytest.fixture
def own_model(settings, tiny_models):
    return shutil.copytree(tiny_models / "causal", settings.MODELS / "own")


def judge(method, text=TEXT):
    return command("apply_detector", "pool", method, "--text", text)


def change_times(folder):
    for file in folder.iterdir():
        os.utime(file, (time.time() + 500,) * 2)


def test_the_pools_language_and_recipe_can_change_and_the_score_does_not():
    command("prepare", "pool", "--min-words", 10, "--max-words", 20)
    command("detect", "pool", "stylometry")
    before = judge("stylometry")
    Pool.objects.update(language="da")
    command("prepare", "pool", "--min-words", 30, "--max-words", 60, "--lower-case")
    assert judge("stylometry") == before


def test_a_pasted_original_gets_the_score_of_its_prepared_article():
    original = f"**{TEXT}** " + "Moreover delve tapestry moreover. " * 20
    make_pool([{"id": "long", "source": "human", "story": "long", "body": original}])
    command("prepare", "pool", "--min-words", 10, "--max-words", 25, "--opening-words", 3)
    command("detect", "pool", "bow")
    said, article = judge("bow", original), Article.objects.get(key="long")
    assert f"p_machine is {Run.objects.get().scores.get(article='long').p_machine:.3f}" in said
    assert "(tidied, its opening of" in said
    assert f"cut at a sentence end): {len(original.split())} words were given and {article.words} judged" in said


def test_a_text_outside_the_word_range_gets_a_verdict_and_a_remark():
    command("prepare", "pool", "--min-words", 30, "--max-words", 50, "--opening-words", 5)
    command("detect", "pool", "bow")
    said = judge("bow", "Delve moreover tapestry.")
    assert "bow says machine" in said
    assert "texts of 30 to 50 words and this one has 3" in said


def test_pairs_go_through_the_recipe_too(tmp_path, capsys):
    command("prepare", "pool", "--min-words", 10, "--max-words", 25)
    command("detect", "pool", "bow")
    human, machine = (row["body"] for row in article_rows(1, seed=5, words=60))
    pair = {
        "id": "a",
        "text1": human + " Moreover delve tapestry." * 90,
        "text2": machine + " Pounds said yesterday." * 90,
    }
    (tmp_path / "pairs").write_text(json.dumps(pair))
    assert json.loads(command("answer_pairs", "pool", "bow", tmp_path / "pairs"))["is_human"] < 0.5
    assert "tidied or cut 2 of 2 texts" in capsys.readouterr().err


def test_another_pool_is_scored_as_it_stands_and_the_run_says_how_it_differs():
    command("prepare", "pool", "--min-words", 10, "--max-words", 25)
    command("detect", "pool", "bow")
    other = make_pool(article_rows(2, seed=7), "other", "da")
    said = command("apply_detector", "pool", "bow", "--to", "other")
    assert "another recipe" in said
    assert "fitted on texts in “en”, and these are in “da”" in said
    assert set(other.detector_runs.get().scores_by_body()) == set(other.articles.values_list("key", "digest"))


@pytest.mark.model
@pytest.mark.parametrize("method", [["likelihood"], ["lora", "--epochs", 1]], ids=lambda method: method[0])
def test_an_own_model_may_be_restored_but_not_changed(own_model, tiny_models, method):
    command("detect", "pool", *method, "--model", "own")
    before = judge(method[0])
    change_times(own_model)
    assert judge(method[0]) == before
    shutil.copy(tiny_models / "causal-Instruct" / "model.safetensors", own_model)
    with pytest.raises(CommandError, match="files of the model own have changed"):
        judge(method[0])


@pytest.fixture
def hub(monkeypatch, tiny_models):
    """Maps each model that can be downloaded to its latest commit."""
    latest, commits = {}, {"first": "causal", "second": "causal-Instruct"}

    def download(name, file, revision=None):
        if name not in latest:
            raise OSError
        return f"snapshots/{revision or latest[name]}/{file}"

    def load(self, auto_class, **more):
        return auto_class.from_pretrained(tiny_models / commits[self.revision], **more)

    monkeypatch.setattr(loading, "hf_hub_download", download)
    monkeypatch.setattr(loading.Located, "load", load)
    return latest


@pytest.mark.model
def test_neither_a_new_commit_nor_a_default_that_becomes_available_changes_the_score(hub):
    Pool.objects.update(language="da")
    hub["HuggingFaceTB/SmolLM2-135M"] = "first"
    assert "stood in" in command("detect", "pool", "likelihood")
    before = judge("likelihood")
    hub.update({"HuggingFaceTB/SmolLM2-135M": "second", "Qwen/Qwen2.5-0.5B": "second"})
    assert judge("likelihood") == before
    hub.clear()
    with pytest.raises(CommandError, match=r"Revision first of the model .* cannot be fetched"):
        judge("likelihood")


@pytest.mark.model
def test_the_parts_of_a_shared_run_read_with_its_revision(hub, monkeypatch):
    def share_out(progress, kind, items, up_to, **arguments):
        hub["lab/model"] = "second"
        runs.run_part(progress, items, **arguments)
        monkeypatch.setattr("whowrote.neural.reading.read", None)

    hub["lab/model"] = "first"
    monkeypatch.setattr(runs, "share_out", share_out)
    command("detect", "pool", "likelihood", "--model", "lab/model")
    assert Run.objects.get().revisions == {"lab/model": "first"}


@pytest.mark.model
@pytest.mark.parametrize("since", ["untouched", "restored", "changed"])
def test_an_upgrade_pins_an_earlier_runs_own_model_and_keeps_its_weights(own_model, since):
    command("detect", "pool", "lora", "--model", "own", "--epochs", 1)
    before, run = judge("lora"), Run.objects.get()
    by_time = f"folder-{max(int(file.stat().st_mtime) for file in own_model.iterdir())}"
    weights = ArrayCache(run.folder, "own", run.revisions["own"]).folder
    weights = weights.replace(ArrayCache(run.folder, "own", by_time).folder)
    Run.objects.update(language="", stored_recipe=None, model_names={}, revisions={"own": by_time})
    if since != "untouched":
        change_times(own_model)
    if since == "restored":
        change_times(run.folder)

    import_module("detectors.migrations.0003_record_earlier_runs").record_earlier_runs(apps, None)

    if since == "changed":
        with pytest.raises(CommandError, match="have changed"):
            judge("lora")
    else:
        assert judge("lora") == before
        assert [path for path in run.folder.iterdir() if path.is_dir()] == [weights]


def test_an_upgrade_reads_the_default_models_from_the_revisions(pool):
    revisions = {"openai-community/gpt2": "a", "HuggingFaceTB/SmolLM2-360M": "b"}
    Run.objects.create(pool=pool, name="e", method="ensemble", options={"model": None}, revisions=revisions, saved="x")
    command("prepare", "pool", "--min-words", 10, "--max-words", 25)
    import_module("detectors.migrations.0003_record_earlier_runs").record_earlier_runs(apps, None)
    run = Run.objects.get()
    assert run.model_names == {"model": "HuggingFaceTB/SmolLM2-360M", "companion_model": "openai-community/gpt2"}
    assert (run.language, run.recipe.max_words) == ("en", 25)


@pytest.mark.model
def test_a_folder_does_not_take_the_place_of_a_pinned_commit(hub, own_model, settings):
    hub["own"] = "second"
    assert loading.locate("own", settings.MODELS, "first").where == "own"
    with pytest.raises(Refusal, match="changed or gone"):
        loading.locate("missing", settings.MODELS, "folder-1")
