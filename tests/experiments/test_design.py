from pathlib import Path

import pytest
from babel.messages.mofile import read_mo
from babel.messages.pofile import read_po
from django.conf import settings
from django.core.management import CommandError
from selectolax.lexbor import LexborHTMLParser

from experiments.design.value import Texts
from experiments.design.versions import design_of
from experiments.models import Participant, Study
from experiments.progress import progress_of
from experiments.studies import change_design, copy_study, open_study
from tests.making import command, make_pool, make_study
from tests.visitors import Visitor
from whowrote.errors import Refusal

pytestmark = pytest.mark.django_db


def submit(client, path, **changes):
    """Send the page's own form back, with some fields changed."""
    form, data = LexborHTMLParser(client.get(path).text).css("#content form[method=post]")[0], {}
    for field in form.css("input[name], textarea, select"):
        about = field.attributes
        if about.get("type") == "checkbox":
            data |= {about["name"]: about.get("value", "on")} if "checked" in about else {}
        elif field.tag == "select":
            data[about["name"]] = (field.css_first("option[selected]") or field.css_first("option")).attributes[
                "value"
            ] or ""
        elif about.get("type") != "submit":
            data[about["name"]] = field.text() if field.tag == "textarea" else about.get("value") or ""
    return client.post(path, data | {name.replace("__", "-"): value for name, value in changes.items()})


def test_a_new_study_says_what_it_needs_and_a_refused_one_leaves_nothing():
    make_pool()
    assert "takes 32 articles and needs 40 participants" in command("create_study", "a", "--pool", "pool")
    for options, cause in [
        (["b", "--trials", 18], "needs 18 different stories"),
        (["a"], "already exists"),
        (["b c"], "letters"),
    ]:
        with pytest.raises(CommandError, match=cause):
            command("create_study", *options, "--pool", "pool")
    assert Study.objects.count() == 1


def test_questions_can_be_reworded_removed_and_added_in_the_admin(researcher):
    study = make_study(draft=True)
    why = {"name": "why", "page": "trial", "kind": "text", "label": "Why?", "order": 99, "identifying": "on"}
    changes = {f"questions__7__{name}": value for name, value in why.items()}
    changes |= {
        "questions__TOTAL_FORMS": 8,
        "questions__6__DELETE": "on",
        "questions__4__options": "Guess\nUnsure\nSure",
    }
    path = f"/admin/experiments/study/{study.pk}/change/"
    assert "has a column of this name" in submit(researcher, path, **changes | {"questions__7__name": "answer"}).text
    assert submit(researcher, path, **changes, language="da").status_code == 302
    open_study(study)
    visitor = Visitor("/s/study/").start()
    assert set(visitor.form()[1]) == {"step", "answer", "confidence", "language_errors"}
    assert "Hvor sikker er du? Guess Unsure Sure" in visitor.text
    assert visitor.page.css_first("textarea[name=why]")


def test_opening_freezes_the_design_but_not_the_recruiting(researcher):
    study = make_study()
    assert "was frozen" in submit(researcher, f"/admin/experiments/study/{study.pk}/change/", trials=2).text
    with pytest.raises(Refusal, match="frozen"):
        change_design(study, study.design.with_settings(trials=2))
    submit(
        researcher,
        f"/admin/studies/{study.pk}/recruiting/",
        panel="sona",
        participant_cap=77,
        exits__0__url="https://lab.example/c?id={id}",
    )
    study.refresh_from_db()
    assert (study.design.block.trials, study.participant_cap, study.exits.first().url) == (
        4,
        77,
        "https://lab.example/c?id={id}",
    )
    assert "?survey_code=%SURVEY_CODE%" in researcher.get(study.get_absolute_url()).text


def test_a_copy_has_the_same_hash_until_it_is_changed(researcher):
    study = make_study()
    same, changed = copy_study(study, "same"), copy_study(study, "changed")
    submit(researcher, f"/admin/studies/{changed.pk}/texts/", consent="Write to the lab.")
    for copy in (same, changed):
        open_study(copy)
    assert study.design_hash == same.design_hash != changed.design_hash
    assert changed.design.texts == Texts(consent="Write to the lab.")
    assert design_of(changed).consent_version != design_of(study).consent_version


def test_a_ruling_in_the_admin_needs_a_reason(researcher):
    study = make_study()
    Visitor("/s/study/").finish()
    path = f"/admin/experiments/participant/{Participant.objects.get().pk}/change/"
    assert "Give a reason" in submit(researcher, path, ruling="exclude").text
    submit(researcher, path, ruling="exclude", ruling_reason="A colleague")
    assert (Participant.objects.get().excluded, progress_of(study)["judged"]) == (True, 0)


def test_the_live_page_counts_people_and_says_where_they_left():
    study = make_study()
    Visitor("/s/study/").send()
    Visitor("/s/study/").start().send()
    Participant.objects.update(present_until="2020-01-01T00:00Z")
    Visitor("/s/study/").finish()
    Visitor("/s/study/").start()
    live = progress_of(study)
    assert live["totals"] == {
        "started": 4,
        "active": 1,
        "finished": 1,
        "dropped": 2,
        "excluded": 0,
        "screened out": 0,
        "withdrawn": 0,
    }
    assert (live["left"], live["coverage"]) == ([("background", 1), ("page 2", 1)], [(0, 28), (1, 4)])
    assert 0 < live["median_minutes"] < 1


@pytest.mark.parametrize("language", ["da", "ru"])
def test_every_message_is_translated_and_compiled(language):
    folder = Path(settings.LOCALE_PATHS[0], language, "LC_MESSAGES")
    with (folder / "django.po").open("rb") as source, (folder / "django.mo").open("rb") as compiled:
        written, built = ({m.id: m.string for m in catalog if m.id} for catalog in (read_po(source), read_mo(compiled)))
    assert written == built
