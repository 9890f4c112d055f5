"""A story that a generator has read never leaves the fine-tune split."""

from importlib import import_module

import pytest
from django.apps import apps

from generation.models import TunedModel
from generation.options import TuningOptions
from generation.tuning import start_tuning
from tests.making import article_rows, command, finish, make_pool
from whowrote.articles.models import Article
from whowrote.jobs.models import Job
from whowrote.jobs.queue import cancel_job
from whowrote.jobs.running import claim, run

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pool(settings, tmp_path):
    settings.MODELS = tmp_path
    made = make_pool(article_rows(12, (), words=20))
    command("split", "pool", "--finetune", 50)
    return made


@pytest.fixture
def start(pool, tiny_models):
    return lambda name="tuned": start_tuning(pool, TuningOptions(name, str(tiny_models / "causal"), epochs=3))


def set_aside():
    return set(Article.objects.filter(split="finetune").values_list("key", flat=True))


def run_until(job, epoch, interruption):
    progress, pending = claim(job.pk), [interruption]

    def watch(fraction, message):
        if message.startswith(f"Epoch {epoch}") and pending:
            pending.pop()()
            progress.renew()

    progress.watcher = watch
    run(progress)
    job.refresh_from_db()


@pytest.mark.parametrize("way", ["command", "download"])
def test_exported_stories_stay_in_the_fine_tune_split(pool, researcher, way):
    exported = set_aside()
    if way == "command":
        command("export_tuning", "pool")
    else:
        assert len(researcher.get(f"/admin/pools/{pool.pk}/training.jsonl").getvalue().splitlines()) == 6
    command("split", "pool", "--train", 50)
    assert set_aside() == exported


@pytest.mark.model
def test_a_cancelled_tuning_holds_nothing(start):
    job = start()
    run_until(job, 2, lambda: cancel_job(job))
    command("split", "pool", "--train", 50)
    assert (job.state, set_aside()) == ("cancelled", set())


@pytest.mark.model
@pytest.mark.parametrize("epoch", [1, 3])
def test_a_tuning_does_not_finish_on_stories_that_left_the_split(start, settings, epoch):
    job = start()
    run_until(job, epoch, lambda: Article.objects.filter(key=min(set_aside())).update(split="test"))
    assert (job.state, job.message[:52]) == ("failed", "1 of the stories that it was learning have left the ")
    assert not Article.objects.filter(tuned_on=True).exists()
    assert not (settings.MODELS / "tuned").exists()


@pytest.mark.model
def test_a_tuning_that_is_resumed_on_another_split_forgets_its_checkpoint(start):
    job, first = start(), set_aside()
    run_until(job, 3, lambda: cancel_job(job))
    Article.objects.update(split="finetune")
    Article.objects.filter(key__in=first).update(split="test")
    Job.objects.update(state=Job.State.QUEUED)
    assert finish(job).details["curve"] == finish(start("fresh")).details["curve"]
    assert set(Article.objects.filter(tuned_on=True).values_list("key", flat=True)) == set_aside()


@pytest.mark.model
def test_a_tuning_that_is_resumed_on_the_same_split_goes_on_from_its_checkpoint(start):
    job = start()
    run_until(job, 3, lambda: cancel_job(job))
    Job.objects.update(state=Job.State.QUEUED)
    run_until(job, 1, lambda: cancel_job(job))
    assert job.state == "done"


def test_an_upgrade_marks_what_earlier_tunings_read(pool):
    make_pool(article_rows(12, (), words=20), "same ids")
    TunedModel.objects.create(name="old", pool=pool, settings={}, curve=[], articles=sorted(set_aside()))
    import_module("generation.migrations.0002_mark_tuned_articles").mark_tuned_articles(apps, None)
    assert sorted(Article.objects.filter(tuned_on=True).values_list("key", flat=True)) == sorted(set_aside())
