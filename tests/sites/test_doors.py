"""Every URL, as every kind of visitor. A new route fails here until it is guarded."""

import re
import uuid

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver

from detectors.models import Run
from experiments.models import Participant, Study
from experiments.studies import delete_study
from tests.making import command, make_study
from tests.visitors import Visitor
from whowrote.articles.models import Article, Pool
from whowrote.jobs.models import Job

pytestmark = pytest.mark.django_db(transaction=True)

FOR_EVERYBODY = r"/(s/.*|healthz|admin/login/)"
ONLY_REDIRECTS = r"/|/admin/(r/.*|\w+/\w+/\d+/|jobs/job/\d+/change/)"
FOR_EVERY_ACCOUNT = r"/(admin/(api-token/|logout/|password_change/.*|jsi18n/)?|api/(schema/|docs/)?)"
FOR_ANALYSTS = (
    r"/admin/pools/\d+/leaderboard/.*"
    r"|/admin/studies/\d+/(results/.*|fit/|articles/|report.html|package.zip|design.json|answers.csv)"
    r"|/api/pools/\d+/results/|/api/studies/(\d+/((results|fit|export|report|package)/)?)?"
)
NOT_FOR_RESEARCHERS = r"/admin/auth/.*|.*(full.csv|export_full/)"


def routes(resolver=None, prefix="/"):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern).lstrip("^").rstrip("$")
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


@pytest.fixture
def paths():
    study = make_study()
    command("detect", "pool", "tfidf")
    Visitor("/s/study/?PROLIFIC_PID=PANEL-ID").finish()
    user = User.objects.create(username="other")
    rows = {"studies": study, "study": study, "participant": Participant.objects.get(), "user": user}
    rows |= {"detectors": Run.objects.get(), "detector-runs": Run.objects.get(), "jobs": Job.objects.get()}
    rows |= {
        "articles": Article.objects.first(),
        "article": Article.objects.first(),
        "job": Job.objects.get(),
    }
    rows |= {"pools": study.pool, "pool": study.pool}
    fillers = {
        "name": "side-by-side",
        "kind": "csv",
        "action": "pause",
        "folder": uuid.uuid4(),
        "content_type_id": 1,
    }
    found = set()
    for route in routes():
        route = re.sub(r"\(\?P<(\w+)>[^)]*\)", r"<\1>", route)
        route = re.sub(r"([\w-]+)/<(?:\w+:)?(?:pk|id|object_id)>", lambda m: f"{m[1]}/{rows[m[1]].pk}", route)
        found.add(re.sub(r"<(?:\w+:)?(\w+)>", lambda m: str(fillers.get(m[1], "x")), route))
    assert len(found) > 100
    return sorted(found - {"/admin/logout/"})


def gets_in(client, path):
    outcomes = [
        (response.status_code, response.get("Location", "")) for response in (client.get(path), client.post(path))
    ]
    assert max(outcomes)[0] < 500, path
    allowed = any(status not in (401, 403, 404, 405) and not to.startswith("/admin/login/") for status, to in outcomes)
    return allowed and not (re.fullmatch(ONLY_REDIRECTS, path) and outcomes[0][0] == 302)


def test_strangers_and_participants_reach_only_the_survey(paths):
    for client in (Client(), Visitor("/s/study/").start().client):
        assert [path for path in paths if gets_in(client, path) and not re.fullmatch(FOR_EVERYBODY, path)] == []
        assert {client.get(path).status_code for path in ("/api/pools/", "/api/studies/")} == {401}


def test_analysts_reach_only_results_and_anonymised_exports(paths, login):
    analyst = login("Analyst")
    reached = {
        path
        for path in paths
        if gets_in(analyst, path) and not re.fullmatch(f"{FOR_EVERYBODY}|{FOR_EVERY_ACCOUNT}|/", path)
    }
    assert reached == {path for path in paths if re.fullmatch(FOR_ANALYSTS, path)}


def test_researchers_reach_their_work_but_not_accounts_or_full_data(paths, login):
    researcher = login("Researcher")
    reached = {path for path in paths if gets_in(researcher, path)}
    assert [path for path in reached if re.fullmatch(NOT_FOR_RESEARCHERS, path)] == []
    assert {path for path in paths if re.fullmatch(r"/admin/(pools|studies)/\d+/[\w.-]*/?", path)} - reached == {
        f"/admin/studies/{Study.named('study').pk}/full.csv"
    }


def test_full_data_needs_its_own_role_and_is_logged(login):
    study = make_study()
    Visitor("/s/study/?PROLIFIC_PID=PANEL-ID").finish()
    assert b"PANEL-ID" in login("Analyst", "Full data").post(f"/admin/studies/{study.pk}/full.csv").getvalue()
    assert "PANEL-ID" in command("export", "study", "--full")
    assert list(study.full_downloads.order_by("id").values_list("who", flat=True)) == [
        "user0",
        "the command line",
    ]


def test_the_participant_list_cannot_be_made_to_spell_out_a_secret(researcher):
    make_study()
    Visitor("/s/study/?PROLIFIC_PID=PANEL-ID").finish()
    listing, person = "/admin/experiments/participant/", Participant.objects.get()
    assert person.pseudonym in researcher.get(listing).text
    assert person.pseudonym not in researcher.get(f"{listing}?q=PANEL-ID").text
    assert researcher.get(f"{listing}?token__startswith=a").status_code == 400


def test_a_link_opens_only_its_own_run_in_its_own_study():
    make_study(make_study().pool, "other")
    mine = Visitor("/s/study/").start().path
    assert Client().get(mine.replace("/study/", "/other/")).status_code == 404
    assert Client().get(mine[:-2] + "x/").status_code == 404


def test_five_wrong_passwords_lock_the_login_for_a_while(settings):
    User.objects.create_superuser("boss", password="right password")

    def attempt(password):
        return Client().post("/admin/login/", {"username": "boss", "password": password}).status_code

    assert [attempt(password) for password in [*"abcde", "right password"]] == [200] * 4 + [429] * 2
    settings.AXES_COOLOFF_TIME /= 10**9
    assert attempt("right password") == 302


def test_an_oversized_body_is_refused_unread(researcher):
    assert Client().post("/s/study/", CONTENT_LENGTH=str(2**22)).status_code == 413
    assert researcher.post("/admin/pools/1/upload/", CONTENT_LENGTH=str(2**30)).status_code == 413


def test_nothing_that_answers_or_scores_depend_on_can_be_deleted(researcher):
    study = make_study()
    command("detect", "pool", "tfidf")
    Visitor("/s/study/").finish()
    before = command("results", "study", "--json")
    researcher.post(f"/admin/experiments/study/{study.pk}/delete/", {"post": "yes"})
    researcher.post(f"/admin/articles/pool/{study.pool_id}/delete/", {"post": "yes"})
    researcher.post(f"/admin/detectors/{Run.objects.get().pk}/delete/", {"name": "tfidf"})
    ids = list(Article.objects.values_list("pk", flat=True))
    researcher.post("/admin/articles/article/", {"action": "delete_selected", "_selected_action": ids, "post": "yes"})
    assert (Pool.objects.count(), command("results", "study", "--json")) == (1, before)
    with pytest.raises(Exception, match="restricted"):
        delete_study(study)
