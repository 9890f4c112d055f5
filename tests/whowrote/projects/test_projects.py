import json

import pytest
from django.contrib.auth.models import AnonymousUser, User
from django.core.files.uploadedfile import SimpleUploadedFile

from detectors.models import Run
from experiments.models import Study
from generation.models import TunedModel
from tests.making import article_rows, as_csv, command, make_pool, make_study
from tests.whowrote.projects.elsewhere import account_of, move_to_new_project
from tests.whowrote.test_restoring import BACKUP, tables_of
from whowrote.articles.models import Pool
from whowrote.jobs.models import Job, Worker
from whowrote.projects.models import Project
from whowrote.web.pages import find

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def theirs():
    return make_pool(name="their-pool")


@pytest.fixture
def mine(theirs, researcher):
    pool = make_pool(article_rows(seed=1), name="my-pool")
    move_to_new_project(researcher, pool)
    return pool


def post_json(client, path, **body):
    return client.post(path, json.dumps(body), "application/json")


def test_members_see_their_projects_pools_and_an_administrator_sees_all(mine, theirs, researcher):
    account = account_of(researcher)
    assert list(Pool.objects.visible_to(account)) == [mine]
    assert list(Pool.objects.visible_to(User.objects.create(username="newcomer"))) == [theirs]
    assert list(Pool.objects.visible_to(User.objects.create_superuser("boss"))) == [mine, theirs]
    assert list(Pool.objects.visible_to(AnonymousUser())) == []
    assert Pool.named("my-pool") == mine

    Project.default().members.add(account)
    assert list(Pool.objects.visible_to(account)) == [mine, theirs]


def test_a_new_pool_lands_where_its_maker_sees_it(researcher):
    def projects_of_new_pools(name):
        researcher.post("/admin/articles/pool/add/", {"name": f"{name}-admin", "language": "en"})
        post_json(researcher, "/api/pools/", name=f"{name}-api")
        return [pool.project for pool in Pool.objects.filter(name__startswith=name)]

    assert projects_of_new_pools("first") == [Project.default()] * 2
    elsewhere = move_to_new_project(researcher)
    assert projects_of_new_pools("second") == [elsewhere] * 2
    account_of(researcher).projects.clear()
    assert projects_of_new_pools("third") == []


def test_a_detector_cannot_be_applied_to_another_projects_pool(mine, theirs, researcher):
    command("detect", mine.name, "tfidf")
    run = Run.objects.get()
    also_mine = Pool.objects.create(name="my-other-pool", project=mine.project)
    for pool, statuses in ((theirs, (200, 400)), (also_mine, (302, 202))):
        page = researcher.post(run.get_absolute_url(), {"pool": pool.pk})
        api = post_json(researcher, f"/api/detector-runs/{run.pk}/apply/", pool=pool.pk)
        assert (page.status_code, api.status_code) == statuses
    assert not theirs.jobs.exists()


def test_a_study_cannot_be_made_on_another_projects_pool(mine, theirs, researcher):
    for pool in (theirs, mine):
        researcher.post("/admin/experiments/study/add/", {"slug": "page", "pool": pool.pk, "trials": 4, "judgments": 2})
        post_json(researcher, "/api/studies/", slug="api", pool=pool.pk)
    assert set(Study.objects.values_list("slug", "pool")) == {("page", mine.pk), ("api", mine.pk)}


def test_a_bar_on_another_projects_study_can_be_neither_set_nor_lifted(mine, theirs, researcher):
    study, pilot = make_study(mine, draft=True), make_study(mine, "pilot", draft=True)
    barred, other = make_study(theirs, "barred", draft=True), make_study(theirs, "other", draft=True)
    study.barred.add(barred)

    def bar(chosen):
        form = {"panel": "open", "invitations": 0, "exits-TOTAL_FORMS": 0, "exits-INITIAL_FORMS": 0}
        researcher.post(f"/admin/studies/{study.pk}/recruiting/", form | {"barred": chosen.pk})
        return set(study.barred.all())

    assert bar(other) == {barred}
    assert bar(pilot) == {barred, pilot}


def test_a_table_that_names_no_project_cannot_be_looked_up(rf):
    with pytest.raises(TypeError, match="Worker must derive from ProjectRows"):
        find(rf.get("/"), Worker.objects, 1)


def test_an_upload_opens_only_under_its_own_pool(mine, theirs, researcher, login):
    colleague = login("Researcher")
    file = SimpleUploadedFile("table.csv", as_csv(article_rows(seed=2)))
    preview = colleague.post(f"/admin/pools/{theirs.pk}/upload/", {"file": file}).url
    assert "Report number 1" in colleague.get(preview).text

    under_mine = preview.replace(f"/pools/{theirs.pk}/", f"/pools/{mine.pk}/")
    assert "is no longer kept" in researcher.get(under_mine, follow=True).text


def test_another_projects_tuned_model_is_neither_listed_nor_used(mine, theirs, researcher, settings, tmp_path):
    settings.MODELS = tmp_path
    for pool, model in ((theirs, "their-model"), (mine, "my-model")):
        TunedModel.objects.create(name=model, pool=pool, settings={}, curve=[], articles=[])
        (tmp_path / model).mkdir()
    page = researcher.get(f"/admin/pools/{mine.pk}/generate/").text
    assert ("my-model" in page, "their-model" in page) == (True, False)

    def submit(address, **typed):
        form = researcher.get(address).context["form"]
        return researcher.post(address, {field.name: field.value() or "" for field in form} | typed)

    for refused in (
        submit(f"/admin/pools/{mine.pk}/generate/", model="their-model"),
        submit(f"/admin/pools/{mine.pk}/tune/", model="their-model", name="new"),
        post_json(researcher, f"/api/pools/{mine.pk}/generate/", model=["their-model"]),
        post_json(researcher, f"/api/pools/{mine.pk}/finetune/", model="their-model", name="new"),
    ):
        assert "You have no tuned model" in refused.text
    assert not Job.objects.exists()
    assert post_json(researcher, f"/api/pools/{mine.pk}/generate/", model=["my-model"]).status_code == 202


@pytest.mark.parametrize("has_been_started", [False, True])
def test_a_released_backup_comes_back_as_one_project_with_every_account(site, has_been_started):
    if has_been_started:
        site.run("backup", "empty.zip")
    site.run("restore", BACKUP)
    site.run("backup", "restored.zip")
    tables = tables_of(site.folder / "restored.zip")

    (project,) = tables["projects_project"]
    assert project["is_default"]
    assert {pool["project_id"] for pool in tables["articles_pool"]} == {project["id"]}
    members = [membership["account_id"] for membership in tables["projects_membership"]]
    assert members == [account["id"] for account in tables_of(BACKUP)["auth_user"]] != []
