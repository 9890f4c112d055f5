import pytest

from tests.making import article_rows, command, make_pool, make_study
from tests.visitors import Visitor
from whowrote.articles.models import Snapshot

pytestmark = pytest.mark.django_db(transaction=True)

ATTRIBUTES = {"genre": "<b>elegy</b>", "forfatter": "Søren"}


def test_a_machine_version_inherits_its_storys_attributes(endpoint):
    pool = make_pool(article_rows(4, (), words=220))
    for article in pool.articles.all():
        article.attributes = {"writer": f"author of {article.story}"}
        article.save()
    command("generate", "pool", "--model", "mock", "--base-url", endpoint.url)

    versions = pool.articles.exclude(source="human")
    assert len(versions) == 4
    assert all(version.attributes == {"writer": f"author of {version.story}"} for version in versions)


def test_a_snapshot_keeps_what_its_article_had_and_no_participant_sees_it():
    pool = make_pool()
    pool.articles.update(attributes=ATTRIBUTES)
    make_study(pool)
    pool.articles.update(attributes={"genre": "ode"})

    kept = list(Snapshot.objects.values_list("attributes", flat=True))
    assert kept == [ATTRIBUTES] * len(kept) != []
    page = Visitor("/s/study/").start().html
    assert "Report number" in page
    assert "elegy" not in page
