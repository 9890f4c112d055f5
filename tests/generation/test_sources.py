import pytest
from django.core.management import CommandError

from generation.options import GenerationOptions
from generation.runs import single_runs, start_generation
from tests.endpoints import article, completion, failure
from tests.making import article_rows, command, finish, make_pool
from whowrote.articles.models import Article
from whowrote.jobs.models import Job
from whowrote.jobs.queue import cancel_job

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pool():
    return make_pool(article_rows(6, (), words=220))


@pytest.fixture
def start(pool, endpoint):
    def started(temperature):
        options = GenerationOptions(("gpt2",), endpoint.url, temperature=(temperature,), concurrency=1)
        return start_generation(pool, next(single_runs(options)))

    return started


def resume(job):
    Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED)
    return finish(job)


def import_as_gpt2():
    make_pool([row for row in article_rows(2, ("gpt2",), words=220, seed=9) if row["source"] == "gpt2"])


def temperatures():
    """Of each source's articles. An imported one has none."""
    found = {}
    for made in Article.objects.exclude(source="human"):
        found.setdefault(made.source, []).append(made.provenance.get("settings", {}).get("temperature"))
    return found


def test_every_article_points_to_the_generator_that_wrote_it(pool, start):
    finish(start(0.5))
    finish(start(0.9))
    Job.objects.all().delete()
    finish(start(0.5))
    rows = pool.generators.order_by("pk")
    assert [(row.source, row.model, row.settings["temperature"], row.articles.count()) for row in rows] == [
        ("gpt2", "gpt2", 0.5, 6),
        ("gpt2-2", "gpt2", 0.9, 6),
    ]


def test_a_cancelled_job_that_is_resumed_after_another_run_gets_its_own_source(start, endpoint):
    cancelled = start(0.5)
    cancel_job(cancelled)
    endpoint.answer = lambda request: failure(401) if "number 3" in str(request) else article(request)
    stopped = finish(start(0.9))
    endpoint.answer = article
    assert resume(cancelled).title == "Generate gpt2-2 on pool"
    resume(stopped)
    assert temperatures() == {"gpt2": [0.9] * 6, "gpt2-2": [0.5] * 6}


def test_a_cancelled_job_never_writes_into_a_source_that_was_imported_since(start):
    cancelled = start(0.5)
    cancel_job(cancelled)
    import_as_gpt2()
    resume(cancelled)
    assert temperatures() == {"gpt2": [None] * 2, "gpt2-2": [0.5] * 6}


def test_a_cancelled_job_does_not_make_an_imported_source_its_own(start):
    cancel_job(start(0.5))
    import_as_gpt2()
    finish(start(0.5))
    assert temperatures() == {"gpt2": [None] * 2, "gpt2-2": [0.5] * 6}


def test_an_import_during_the_run_stops_it_before_it_mixes(start, endpoint):
    endpoint.answer = lambda request: (len(endpoint.requests) == 1 and import_as_gpt2()) or article(request)
    job = finish(start(0.5))
    assert "Resume to write under another name" in job.message
    resume(job)
    assert temperatures() == {"gpt2": [None] * 2, "gpt2-2": [0.5] * 6}


def test_a_run_of_failures_neither_counts_nor_deletes_imported_articles(start, endpoint):
    cancel_job(start(0.5))
    import_as_gpt2()
    endpoint.answer = lambda request: completion("")
    with pytest.raises(CommandError, match=r"wrote nothing usable: 6 empty \(100%\)"):
        command("generate", "pool", "--model", "gpt2", "--base-url", endpoint.url, "--temperature", 0.5)
    assert temperatures() == {"gpt2": [None] * 2}


def test_a_resumed_job_keeps_its_kind_of_prompt(start, endpoint):
    endpoint.answer = lambda request: failure(401) if "number 3" in str(request) else article(request)
    stopped = finish(start(0.5))
    make_pool([row | {"headline": ""} for row in article_rows(2, (), words=220, seed=5)])
    endpoint.answer = article
    resume(stopped)
    assert [made.provenance["settings"]["prompt"] for made in Article.objects.filter(source="gpt2")] == ["headline"] * 6
