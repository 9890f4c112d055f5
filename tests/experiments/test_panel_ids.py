import io
import zipfile

import pytest
from django.core import serializers

from experiments.models import Participant, Study, Trial, Version
from experiments.panels import recruiting
from experiments.panels.panel_ids import purge_panel_ids
from tests.experiments.answers.files import run_of, runs_of, send
from tests.making import article_rows, make_study
from tests.sites.running import Site
from tests.sites.test_wiping import assert_wiped, holders
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db
PROLIFIC_ID = "5f3c0a1b2c3d4e5f6a7b8c9d"


def everything_stored():
    rows = [row for model in (Study, Version, Participant, Trial) for row in model.objects.all()]
    return serializers.serialize("json", rows)


@pytest.mark.parametrize(
    ("column", "value"),
    [
        *[(name, "PRIVATE") for name in ("IPAddress", "IP address", "REMOTE_ADDR", "PROLIFIC_PID", "SESSION_ID")],
        *[(name, "PRIVATE") for name in ("workerId", "ResponseId", "ExternalReference", "SERIAL", "survey_code")],
        *[(name, "PRIVATE") for name in ("RecipientLastName", "RecipientEmail", "LocationLatitude", "E-mail")],
        *[("v7", value) for value in ("192.0.2.7", "192.0.2.7:443", "2001:db8::7", "192.0.2.7, 192.0.2.8")],
        *[("v7", value) for value in ("::ffff:192.0.2.7", "ann@example.org", PROLIFIC_ID)],
    ],
)
def test_a_column_that_identifies_people_is_left_out_and_named(column, value):
    message = send(make_study(draft=True), run_of("a", **{column: value}))

    assert value not in everything_stored()
    assert f"can identify people: {column.lower().replace(' ', '_').replace('-', '_')}." in message


def test_other_columns_stay():
    cells = {"session": "2", "trip": "far", "at": "12:30:45", "browser": "Chrome/120.0.0.0", "day": "1.2.2027"}
    send(make_study(draft=True), run_of("a", **cells))

    assert Participant.objects.get().background == cells


def test_the_researchers_own_question_may_take_an_email_address_but_no_ip_address():
    questions = [{"name": name, "kind": "text", "label": "Yours?"} for name in ("email", "network")]
    send(make_study(questions=questions), run_of("a", email="ann@example.org", network="192.0.2.7"))

    assert Participant.objects.get().background == {"email": "ann@example.org"}


def test_erasing_reaches_ids_that_people_typed_and_no_other_answer():
    study = make_study(questions=[{"name": name, "kind": "text", "label": "?"} for name in ("sona_id", "remark")])
    Visitor("/s/study/?PROLIFIC_PID=PRIVATE").finish(sona_id="PRIVATE", remark=PROLIFIC_ID)
    Visitor("/s/study/").finish(sona_id="PRIVATE", remark="Good fun")

    assert purge_panel_ids(study) == 2
    assert [text in everything_stored() for text in ("PRIVATE", PROLIFIC_ID, "Good fun")] == [False, False, True]


def test_erasing_reaches_imported_ids_and_the_same_file_still_counts_once():
    study = make_study(draft=True)
    send(study, runs_of(4, 4))
    hashes = list(Participant.objects.values_list("imported_as", flat=True))

    assert (purge_panel_ids(study), purge_panel_ids(study)) == (2, 0)
    assert not any(keyed_hash in everything_stored() for keyed_hash in hashes)
    assert "2 participants were there already" in send(study, runs_of(4, 4))
    assert Participant.objects.count() == 2


def test_erasing_unties_a_one_time_link_from_its_run():
    study = make_study(invitations=2)
    _, (_, link), _ = recruiting.invitation_rows(study, "")
    Visitor(link).finish()
    purge_panel_ids(study)

    assert Participant.objects.get().panel_id == ""
    assert "already taken part" in Visitor(link).text


@pytest.mark.parametrize("file", ["who-to-pay.csv", "links.csv"])
def test_lists_of_people_need_full_data(file, login):
    study = make_study(invitations=2)
    _, (_, link), _ = recruiting.invitation_rows(study, "")
    Visitor(link).finish()
    folder = f"/admin/studies/{study.pk}/"
    without, allowed = login("Researcher"), login("Researcher", "Full data")

    assert without.get(folder + file).status_code == 403
    assert file not in without.get(folder + "recruiting/").text
    assert without.get(folder + "recruiting/").text.count("needs the role <b>Full data</b>") == 2
    assert file in allowed.get(folder + "recruiting/").text
    assert b"link 1" in allowed.get(folder + file).getvalue()


def test_no_page_or_download_gives_a_researcher_a_panel_id(researcher):
    study = make_study()
    Visitor("/s/study/?PROLIFIC_PID=PRIVATE").finish()
    person = Participant.objects.get()
    people = "/admin/experiments/participant/"
    pages = [people, f"{people}{person.pk}/change/", f"/admin/studies/{study.pk}/answers.csv?all"]
    pages += [f"/api/studies/{study.pk}/{action}" for action in ("", "progress/", "results/", "export/", "package/")]

    for page in pages:
        response = researcher.get(page)
        assert response.status_code == 200, page
        content = response.getvalue()
        if page.endswith("package/"):
            package = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(package.read, package.namelist()))
        assert b"PRIVATE" not in content, page
    for query in ("q=PRIVATE", "panel_id=PRIVATE", "panel_id__startswith=P"):
        assert person.pseudonym not in researcher.get(f"{people}?{query}").text


@pytest.mark.same_everywhere
def test_erased_ids_are_in_no_byte_of_the_data_folder(tmp_path):
    with Site(tmp_path, DATABASE_URL="", REDIS_URL="") as site:
        site.load(article_rows(8))
        site.run("create_study", "study", "--pool", "pool", "--trials", 2, "--open")
        site.serve("--no-worker")
        Visitor(f"/s/study/?PROLIFIC_PID={PROLIFIC_ID}", site.url).finish()
        site.run("migrate", "sessions", "zero")
        assert len(holders(site, PROLIFIC_ID)) > 1

        site.run("shell", "-c", "from experiments.panels.panel_ids import *; purge_panel_ids(Study.named('study'))")
        assert_wiped(site, PROLIFIC_ID)
