"""Every URL, with every method, as every kind of visitor. A new route fails here until it is guarded.

Only a refusal counts as a guard. A 404 proves nothing, so an administrator must first get in at each address.
"""

import copy
import re
import uuid
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from detectors.models import Run
from experiments.models import Participant, Study
from experiments.studies import delete_study
from generation.models import TunedModel
from tests.making import command, make_pool, make_study
from tests.visitors import Visitor
from tests.whowrote.projects.elsewhere import move_to_new_project
from whowrote.articles.models import Article, Pool
from whowrote.jobs.models import Job
from whowrote.jobs.queue import ACTIONS

pytestmark = pytest.mark.django_db(transaction=True)

NOT_WALKED = r"/s/.*|/admin/<url>"
"""The survey is for everybody, and the admin's last route answers what no other does."""
FOR_NOBODY = r"/admin/(jobs/job|experiments/participant)/(add|\d+/delete)/|/admin/(articles/article/add|autocomplete)/"
ONLY_REDIRECTS = r"/|/admin/(r/.*|\w+/\w+/\d+/|jobs/job/\d+/change/)"
REFUSES_WITH_404 = r"/admin/(auth|articles|jobs|experiments)/"
"""Django's list of an app's tables, to somebody who may see none of them."""

FOR_EVERYBODY = r"\w+ /(healthz|admin/login/|admin/logout/)"
FOR_EVERY_ACCOUNT = r"\w+ /(admin/(api-token/|password_change/.*|jsi18n/)?|api/(schema/|docs/)?)"
FOR_ANALYSTS = (
    r"\w+ /admin/pools/\d+/leaderboard/.*"
    r"|\w+ /admin/studies/\d+/(results/.*|fit/|articles/|report.html|package.zip|design.json|design.yaml|answers.csv)"
    r"|GET /api/pools/\d+/results/|GET /api/studies/(\d+/((results|export|report|package)/)?)?"
    r"|POST /api/studies/\d+/fit/"
)
FOR_ADMINISTRATORS = r"\w+ /admin/auth/.*"
NEEDS_FULL_DATA = r".*/(full.csv|export_full/)"
NEEDS_FULL_DATA_AND_RESEARCHER = r".*/(who-to-pay|links).csv"


def routes(resolver=None, prefix="/"):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern).lstrip("^").rstrip("$")
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


def real_paths():
    """Each route, with its blanks filled by things that exist. A blank of a new kind is a KeyError."""
    study = make_study()
    command("detect", "pool", "tfidf")
    Visitor("/s/study/?PROLIFIC_PID=PANEL-ID").finish()
    rows = {
        "pool": study.pool,
        "article": Article.objects.first(),
        "detector": Run.objects.get(),
        "detector-run": Run.objects.get(),
        "job": Job.objects.get(),
        "study": study,
        "studie": study,
        "participant": Participant.objects.get(),
        "user": User.objects.create(username="other"),
    }
    blanks = {
        "leaderboard/<name>.<kind>": ["leaderboard/side-by-side.csv"],
        "results/<name>.<kind>": ["results/side-by-side.csv"],
        "do/<action>": [f"do/{action}" for action in ("open", "pause", "close", "preview", "rehearse", "purge")],
        "<action>": list(ACTIONS),
        "<folder>": [str(uuid.uuid4())],
        "<content_type_id>/<object_id>": [f"{ContentType.objects.get_for_model(study).pk}/{study.pk}"],
        "<app_label>": ["auth", "articles", "jobs", "experiments"],
    }

    def with_id(match):
        return f"{match[1]}/{rows[match[1].removesuffix('s')].pk}"

    for route in routes():
        route = re.sub(r"\(\?P<(\w+)>[^)]*\)", r"<\1>", route)
        route = re.sub(r"<\w+:", "<", route)
        if re.fullmatch(NOT_WALKED, route):
            continue
        route = re.sub(r"([\w-]+)/<(?:pk|id|object_id)>", with_id, route)
        if blank := next((blank for blank in blanks if blank in route), None):
            yield from (route.replace(blank, filler) for filler in blanks[blank])
        else:
            yield route


def knock(client, door):
    """Whether the door is "open" or "shut", or else the status. What the request did is undone."""
    method, path = door.split()
    visitor = Client()
    visitor.cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        response = visitor.generic(method, path)
        transaction.set_rollback(True)

    status, target = response.status_code, response.get("Location", "")
    if status in (401, 403) or target.startswith("/admin/login/"):
        return "shut"
    if status == 404 and re.fullmatch(REFUSES_WITH_404, path):
        return "shut"
    if status == 302 and re.fullmatch(ONLY_REDIRECTS, path):
        return knock(client, f"GET {urlsplit(target).path}")
    # A 400 comes from behind the guard, about the empty form.
    return "open" if status in (200, 201, 202, 204, 302, 400) else status


@pytest.fixture
def doors():
    """Each method and path at which an administrator gets in, such as "GET /admin/"."""
    administrator = Client()
    administrator.force_login(User.objects.create_superuser("boss"), "django.contrib.auth.backends.ModelBackend")
    found, never_open = set(), {}
    for path in set(real_paths()):
        methods = ("GET", "POST", "PUT", "PATCH", "DELETE") if path.startswith("/api/") else ("GET", "POST")
        outcomes = {f"{method} {path}": knock(administrator, f"{method} {path}") for method in methods}
        found |= {door for door, outcome in outcomes.items() if outcome == "open"}
        if "open" not in outcomes.values() and not re.fullmatch(FOR_NOBODY, path):
            never_open |= outcomes
    assert never_open == {}
    assert len(found) > 200
    return found


def matching(doors, *patterns):
    return {door for door in doors if re.fullmatch("|".join(patterns), door)}


def test_each_role_gets_in_at_its_own_doors_and_is_refused_at_all_others(doors, login):
    public = matching(doors, FOR_EVERYBODY)
    any_account = public | matching(doors, FOR_EVERY_ACCOUNT, r"\w+ /")
    analyst = any_account | matching(doors, FOR_ANALYSTS)
    all_work = doors - matching(doors, FOR_ADMINISTRATORS)
    retired = login("Researcher", "Full data")
    User.objects.filter(pk=retired.session["_auth_user_id"]).update(is_active=False)
    visitors = {
        "stranger": (Client(), public),
        "participant": (Visitor("/s/study/").start().client, public),
        "deactivated account": (retired, public),
        "account without a role": (login(), any_account),
        "Full data alone": (login("Full data"), any_account),
        "Analyst": (login("Analyst"), analyst),
        "Analyst with Full data": (login("Analyst", "Full data"), analyst | matching(doors, NEEDS_FULL_DATA)),
        "Researcher": (
            login("Researcher"),
            all_work - matching(doors, NEEDS_FULL_DATA, NEEDS_FULL_DATA_AND_RESEARCHER),
        ),
        "Researcher with Full data": (login("Researcher", "Full data"), all_work),
    }

    wrong = []
    for who, (client, allowed) in visitors.items():
        for door in sorted(doors):
            outcome = knock(client, door)
            if outcome != ("open" if door in allowed else "shut"):
                wrong.append(f"{who}, {door}: {outcome}")
    assert not wrong, "\n".join(wrong)


def everything_stored():
    tables = [model for model in apps.get_models(include_auto_created=True) if model._meta.app_label != "sessions"]
    return {model: list(model._base_manager.order_by("pk").values()) for model in tables}


def test_a_member_of_another_project_finds_nothing_at_any_door(doors, login):
    """The administrator got in at each of these ids, so here a 404 does prove something."""
    pool, study = Pool.objects.get(), Study.objects.get()
    Pool.objects.update(name="SECRET-pool")
    Study.objects.update(slug="SECRET-study")
    Run.objects.update(name="SECRET-run")
    Job.objects.update(title="SECRET-job", state=Job.State.QUEUED)
    Article.objects.update(headline="SECRET-headline")
    Article.objects.exclude(source="human").update(source="SECRET-source")
    Participant.objects.update(pseudonym="SECRET-person")
    TunedModel.objects.create(name="SECRET-model", pool=pool, settings={}, curve=[], articles=[])
    colleague, outsider = login("Researcher", "Full data"), login("Researcher", "Full data")
    own_pool = make_pool(name="own-pool")
    own_study = make_study(own_pool, "own-study")
    # With two of each, the lists show their filters.
    second = make_study(make_pool(name="second-pool"), "second-study", draft=True)
    command("detect", "own-pool", "tfidf")
    move_to_new_project(outsider, own_pool, second.pool)

    work = doors - matching(doors, FOR_ADMINISTRATORS, FOR_EVERYBODY, r"POST /admin/api-token/")
    with_an_id = matching(work, r".*/\d+/.*")
    assert len(with_an_id) > 150
    before = everything_stored()
    wrong = [door for door in sorted(with_an_id) if not finds_nothing(outsider, door)]
    assert wrong == []
    assert everything_stored() == before

    lists = [door.split()[1] for door in matching(work - with_an_id, "GET .*")]
    queries = [f"?pool={pool.pk}", f"?pool__id__exact={pool.pk}", f"?study__id__exact={study.pk}", "?q=report"]
    pages = [path + query for path in lists for query in ["", *queries]]
    pages += [f"/admin/pools/{own_pool.pk}/{tab}" for tab in ("", "generate/", "tune/", "detect/")]
    pages += [f"/admin/studies/{own_study.pk}/{tab}" for tab in ("", "recruiting/", "copy/")]
    pages += [
        own_pool.detector_runs.get().get_absolute_url(),
        own_pool.jobs.get().get_absolute_url(),
    ]

    def secrets_shown_to(client):
        return {name for page in pages for name in re.findall(r"SECRET-(\w+)", client.get(page, follow=True).text)}

    assert secrets_shown_to(outsider) == set()
    pages.append(f"/admin/pools/{pool.pk}/generate/")
    assert secrets_shown_to(colleague) == {"pool", "study", "run", "job", "headline", "source", "person", "model"}


def finds_nothing(client, door):
    method, path = door.split()
    response = client.generic(method, path)
    if response.status_code == 302 and re.fullmatch(ONLY_REDIRECTS, path) and response.url != "/admin/":
        return finds_nothing(client, f"GET {urlsplit(response.url).path}")
    # Django's own pages send somebody home when a row does not exist.
    return response.status_code == 404 or (response.status_code == 302 and response.url == "/admin/")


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
