import pytest
from django.db.models import RestrictedError

from experiments.models import Participant, Study, Trial
from experiments.panels.panel_ids import purge_panel_ids
from experiments.studies import delete_study
from tests.experiments.answers.files import runs_of, send
from tests.making import make_study
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("draft", [True, False])
def test_a_study_of_imported_answers_is_deleted_after_saying_how_many(researcher, draft):
    study = make_study(draft=draft)
    send(study, runs_of(4, 4, 1))
    purge_panel_ids(study)
    page = f"/admin/experiments/study/{study.pk}/delete/"

    assert "Imported answers: 9" in researcher.get(page).text
    researcher.post(page, {"post": "yes"})
    assert (Study.objects.count(), Participant.objects.count(), Trial.objects.count()) == (0, 0, 0)


def test_one_live_participant_protects_the_imported_answers_too(researcher):
    study = make_study()
    Visitor("/s/study/").finish()
    send(study, runs_of(4, 4))
    page = researcher.post(f"/admin/experiments/study/{study.pk}/delete/", {"post": "yes"})

    assert "The answers of 1 participant who took part here" in page.text
    with pytest.raises(RestrictedError):
        delete_study(study)
    assert Participant.objects.count() == 3
