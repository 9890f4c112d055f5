"""What goes wrong in online studies, one case at a time."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import Count, Q
from django.utils import timezone

from experiments.answers.exclusions import overrule
from experiments.design.value import Design, Texts
from experiments.design.versions import design_of
from experiments.models import Cell, Participant, Study, Trial
from experiments.panels import recruiting
from experiments.panels.panel_ids import purge_panel_ids
from experiments.studies import change_design, copy_study, make_preview, open_study, set_state
from experiments.survey.entry import device_of
from tests.making import article_rows, make_pool, make_study
from tests.visitors import Visitor
from whowrote.articles.models import Snapshot

pytestmark = pytest.mark.django_db

ENTRY = "/s/study/"


def small_study(**fields):
    """Four stories, of which two people cover every article once."""
    return make_study(make_pool(article_rows(4)), judgments=1, **fields)


def go_quiet():
    Participant.objects.update(present_until=timezone.now() - timedelta(seconds=1))


def truth(visitor):

    return "human" if Snapshot.objects.filter(body=visitor.bodies[0]).first().source == "human" else "machine"


def items_of(participant):
    return set(participant.trials.values_list("item", flat=True))


def state():
    return Study.named("study").state


def test_a_run_stores_each_answer_and_ends_with_the_score_and_the_made_up_articles():
    make_study()
    visitor = Visitor(ENTRY, user_agent="iPhone Mobile").start(
        age="41", gender="woman", news_consumption="2", ai_knowledge="4"
    )
    made_up = []
    for number in range(4):
        made_up += visitor.bodies * (truth(visitor) == "machine")
        wrong = {"human": "machine", "machine": "human"}[truth(visitor)]
        visitor.send(
            answer=truth(visitor) if number else wrong,
            confidence="5",
            language_errors="yes",
            factual_errors="no",
            page_ms="9000",
        )
    person = Participant.objects.get()
    assert (person.state, person.device) == ("finished", "phone")
    assert person.background == {"age": 41, "gender": "woman", "news_consumption": 2, "ai_knowledge": 4}
    assert person.consent_version == design_of(person.study).consent_version
    for trial in person.trials.all():
        assert trial.details == {"confidence": 5, "language_errors": "yes", "factual_errors": "no"}
        assert trial.page_ms == 9000
        assert trial.server_ms is not None
    assert "You got 3 of 4 right" in visitor.text
    assert [p.text() for p in visitor.page.css(".fabricated p")] == made_up


def test_only_the_consent_post_takes_a_place():
    make_study()
    visitor = Visitor(ENTRY + "?PROLIFIC_PID=abc")
    visitor.client.head(ENTRY)
    assert "only if all three" in visitor.send(native=None).text
    assert not Participant.objects.exists()
    visitor.send()
    assert Participant.objects.get().panel_id == "abc"


def test_a_quiet_participant_stops_holding_places_and_can_finish_after_closing():
    small_study()
    quiet = Visitor(ENTRY).start()
    Visitor(ENTRY).finish()
    go_quiet()
    Visitor(ENTRY).finish()
    first, _, replacement = Participant.objects.order_by("id")
    assert items_of(replacement) == items_of(first)
    assert state() == "closed"
    assert "Your answers are saved" in quiet.finish().text
    assert Participant.objects.counted().count() == 3


def test_a_sign_of_life_keeps_the_places():
    small_study()
    reader = Visitor(ENTRY).start()
    go_quiet()
    assert reader.client.post(reader.path + "alive").status_code == 204
    Visitor(ENTRY).start()
    first, second = Participant.objects.order_by("id")
    assert not items_of(first) & items_of(second)


def test_an_exclusion_reopens_the_study_and_overruling_it_closes_it_again():
    small_study(participant_cap=2)
    for _ in range(2):
        Visitor(ENTRY).finish()
    useless = Participant.objects.first()
    overrule(useless, "exclude", "Answered at random")
    assert state() == "open"
    assert Visitor(ENTRY).start().step == "trial-1"
    assert items_of(Participant.objects.last()) == items_of(useless)
    overrule(useless, "", "")
    assert state() == "closed"


def test_a_study_closed_by_hand_stays_closed():
    study = small_study()
    Visitor(ENTRY).finish()
    set_state(study, "closed")
    overrule(Participant.objects.get(), "exclude", "A test")
    assert state() == "closed"


def test_past_the_cap_people_get_the_full_exit_until_somebody_drops_out():
    study = small_study(panel="prolific")
    late = Visitor(ENTRY + "?PROLIFIC_PID=late")
    for _ in range(3):
        Visitor(ENTRY).start()
    code = study.exits.get(kind="full").code
    assert code in late.send().text
    assert (
        late.page.css_first("a.button").attributes["href"] == f"https://app.prolific.com/submissions/complete?cc={code}"
    )
    assert code in Visitor(ENTRY).text
    go_quiet()
    assert Visitor(ENTRY).start().step == "trial-1"


def test_a_paused_study_lets_nobody_in_and_everybody_finish():
    study = make_study()
    inside = Visitor(ENTRY).start()
    set_state(study, "paused")
    assert "no free place" in Visitor(ENTRY).text
    assert "Your answers are saved" in inside.finish().text


def test_a_preview_is_signed_and_counts_nowhere():
    study = make_study(draft=True, conditions=[{"name": "shown"}, {"name": "hidden", "show_headline": False}])
    preview = make_preview(study)
    assert Visitor(recruiting.entry_path(preview)).response.status_code == 404
    assert Visitor(ENTRY).response.status_code == 404
    visitor = Visitor(recruiting.preview_path(preview, "hidden")).start()
    assert "This is a preview" in visitor.text
    assert "Report number" not in visitor.text
    visitor.finish()
    open_study(study)
    Visitor(recruiting.preview_path(make_preview(study))).finish()
    assert not study.participants.exists()
    assert set(Cell.objects.filter(condition__study=study).values_list("finished", flat=True)) == {0}


def test_a_panel_id_continues_a_run_but_shows_no_answers_and_cannot_withdraw():
    study = make_study()
    phone = Visitor(ENTRY + "?PROLIFIC_PID=5f1a").start().send()
    laptop = Visitor(ENTRY + "?prolific_pid=5f1a")
    assert (laptop.step, laptop.bodies) == ("trial-2", phone.bodies)
    assert Participant.objects.get().token not in laptop.html + laptop.path
    assert laptop.client.post(laptop.path + "withdraw").status_code == 404
    laptop.finish()
    assert study.exits.get(kind="completed").code in laptop.text
    assert "You got" not in laptop.text
    assert Participant.objects.get().token not in laptop.html
    assert Visitor(ENTRY + "?PROLIFIC_PID=5f1a").text.endswith("already taken part in this study. Thank you.")
    assert "You got" in phone.get(ENTRY + "?PROLIFIC_PID=5f1a").text


@pytest.mark.parametrize("placeholder", ["{{%25PROLIFIC_PID%25}}", "%25SURVEY_CODE%25", "", "$%7Be://Field/ID%7D"])
def test_an_unfilled_placeholder_is_not_an_id(placeholder):
    make_study()
    for _ in range(2):
        Visitor(f"{ENTRY}?PROLIFIC_PID={placeholder}").send()
    assert list(Participant.objects.values_list("panel_id", flat=True)) == ["", ""]


def test_another_panel_id_in_the_same_browser_is_another_person():
    make_study()
    Visitor(ENTRY + "?PROLIFIC_PID=one").start().get(ENTRY + "?PROLIFIC_PID=two").send()
    assert sorted(Participant.objects.values_list("panel_id", flat=True)) == ["one", "two"]


def test_consent_sent_twice_without_cookies_is_one_run():
    make_study()
    visitor = Visitor(ENTRY)
    form = visitor.form()
    first = visitor.post(*form).path
    visitor.client.cookies.clear()
    assert visitor.post(*form).path == first
    assert Participant.objects.count() == 1


def test_the_first_answer_stands_and_a_stale_form_answers_nothing():
    make_study()
    visitor = Visitor(ENTRY).start()
    action, form = visitor.form(answer="human")
    visitor.post(action, form)
    assert visitor.post(action, form | {"answer": "machine"}).step == "trial-2"
    assert list(Trial.objects.order_by("step").values_list("response", flat=True)) == ["human", "", "", ""]


def test_a_missing_or_forged_answer_is_asked_for_again_with_the_rest_kept():
    make_study()
    visitor = Visitor(ENTRY).start().send(answer="machine", confidence="9", language_errors=None, page_ms="²")
    assert visitor.step == "trial-1"
    assert len(visitor.page.css(".error")) == 2
    assert visitor.page.css_first("input[name=answer][checked]").attributes["value"] == "machine"
    assert not Trial.objects.exclude(response="").exists()


def test_the_code_appears_only_after_the_last_answer():
    study = make_study(panel="sona")
    study.exits.filter(kind="completed").update(url="http://127.0.0.1:1/credit?token=t&survey_code=XXXX")
    code, visitor = study.exits.get(kind="completed").code, Visitor(ENTRY + "?survey_code=4711").send()
    while visitor.step:
        assert code not in visitor.html
        assert "credit" not in visitor.html
        visitor.send()
    assert code in visitor.text
    assert visitor.page.css_first("a.button").attributes["href"].endswith("token=t&survey_code=4711")


def test_screened_out_and_declining_people_get_their_own_codes_and_hold_no_place():
    rule = {"name": "hours", "kind": "number", "label": "Hours online?", "screen_out": ["< 2", "> 20"]}
    study = small_study(panel="connect", questions=[rule], participant_cap=1)
    codes = dict(study.exits.values_list("kind", "code"))
    assert len(set(codes.values())) == 4
    visitor = Visitor(ENTRY + "?participantId=C1")
    assert codes["declined"] in Visitor(visitor.page.css_first(".aside a").attributes["href"]).text
    assert codes["screened_out"] in visitor.send().send(hours="1,5").text
    assert codes["screened_out"] in Visitor(ENTRY + "?participantId=C1").text
    assert Visitor(ENTRY).start(hours="2").step == "trial-1"


@pytest.mark.parametrize(
    ("signals", "flag"),
    [({"copied": "1"}, "copying"), ({"left_tab": "1"}, "left_tab"), ({"translated": "1"}, "translated")],
)
@pytest.mark.parametrize("excluding", [False, True])
def test_behaviour_is_flagged_and_excludes_only_by_rule(signals, flag, excluding):
    make_study(speeding_seconds=0, exclude_for=[flag] * excluding)
    Visitor(ENTRY).finish(**signals)
    Visitor(ENTRY).finish()
    assert list(Participant.objects.order_by("id").values_list("flags", "excluded")) == [
        ([flag], excluding),
        ([], False),
    ]


def test_speeding_is_flagged_whatever_time_the_page_claims():
    make_study()
    Visitor(ENTRY).finish(page_ms="60000")
    assert Participant.objects.get().flags == ["speeding"]


@pytest.mark.parametrize("attentive", [True, False])
def test_attention_checks_decide_exclusion_and_are_no_test_trials(attentive):
    make_study(attention_checks=2, exclude_for=["failed_checks"])
    visitor = Visitor(ENTRY).start()
    while visitor.step:
        visitor.send(answer="human" if ("“A human”" in visitor.bodies[0]) == attentive else "machine")
    assert Participant.objects.get().excluded != attentive
    assert (Trial.objects.count(), Trial.objects.exclude(position=None).count()) == (6, 4)
    assert "of 4 right" in visitor.text


@pytest.mark.parametrize("trial_type", ["single", "pair"])
def test_two_trial_pages_differ_only_in_their_texts_and_tokens(trial_type):
    make_study(trial_type=trial_type, judgments=10)
    pages = {}
    while len(pages) < 2:
        visitor = Visitor(ENTRY).start()
        html = re.sub(r"Report number \d+", "HEADLINE", visitor.html.replace(visitor.path, "LINK"))
        for body in visitor.bodies:
            html = html.replace(body, "BODY")
        headers = {name: value for name, value in visitor.response.headers.items() if name != "Content-Length"}
        pages[truth(visitor)] = html, headers
    assert pages["human"] == pages["machine"]
    assert not re.search(r"bot|test0-|https?://", pages["human"][0])
    assert 'translate="no"' in pages["human"][0]


def test_a_pair_is_two_versions_of_a_story_and_is_scored_by_the_side_chosen():
    make_study(trial_type="pair")
    visitor = Visitor(ENTRY).start()
    while visitor.step:
        visitor.send(answer="first" if truth(visitor) == "human" else "second")
    assert "You got 4 of 4 right" in visitor.text
    assert all(len({place.snapshot.story for place in trial.item.places.all()}) == 1 for trial in Trial.objects.all())
    assert len(visitor.page.css(".fabricated li")) == 4


def test_practice_and_feedback_tell_the_truth_after_the_answer_only():
    make_study(conditions=[{"name": "taught", "practice_trials": 2, "feedback": True}], tell_share=True)
    visitor = Visitor(ENTRY).send().send()
    assert "About 50%" in visitor.text
    visitor.send()
    for number in range(6):
        assert ("Practice" in visitor.text) == (number < 2)
        assert "wrote this article" not in visitor.text
        expected = "Right. A human wrote" if truth(visitor) == "human" else "Wrong. An AI wrote"
        assert expected in visitor.send(answer="human").text
        visitor.send()
    assert "of 4 right" in visitor.text
    assert sum(Cell.objects.values_list("finished", flat=True)) == 4


def test_conditions_are_balanced_jointly_with_articles():
    make_study(make_pool(article_rows(7, "ab")), conditions=[{"name": name} for name in "xyz"])
    while state() == "open":
        Visitor(ENTRY).finish()
    assert set(Participant.objects.values_list("condition").annotate(n=Count("id")).values_list("n", flat=True)) == {7}
    assert set(Cell.objects.values_list("finished", flat=True)) == {2}


def test_withdrawing_erases_the_answers_and_frees_the_places():
    small_study()
    visitor = Visitor(ENTRY + "?PROLIFIC_PID=w").finish()
    Visitor(ENTRY).finish()
    visitor.get(visitor.path + "withdraw")
    assert Trial.objects.count() == 8
    assert "have been erased" in visitor.send().text
    person = Participant.objects.get(panel_id="w")
    assert (person.state, person.background, person.trials.count(), state()) == ("withdrawn", {}, 0, "open")
    counted = Q(item__trials__participant__state="finished")
    assert all(cell.finished == cell.real for cell in Cell.objects.annotate(real=Count("item__trials", filter=counted)))


def test_people_from_a_pilot_are_barred_by_id_or_by_browser():
    pilot = make_study(slug="pilot")
    browser = Visitor("/s/pilot/?PROLIFIC_PID=again").start()
    study = copy_study(pilot, "study")
    study.barred.add(pilot)
    open_study(study)
    code = study.exits.get(kind="screened_out").code
    assert code in Visitor(ENTRY + "?PROLIFIC_PID=again").text
    assert "other participants" in browser.get(ENTRY).text
    assert Visitor(ENTRY + "?PROLIFIC_PID=new").start().step == "trial-1"


def test_a_lab_computer_serves_one_after_another_and_forgets_each():
    make_study()
    computer = Visitor(ENTRY + "lab/").finish()
    history, own_link = computer.path, computer.page.css_first("code").text()
    computer.send().finish()
    assert Participant.objects.counted().count() == 2
    assert computer.get(history).response.status_code == 404
    assert "You got" in Visitor(own_link).text


def test_a_one_time_link_works_once_even_after_a_purge():
    study = make_study(invitations=2)
    _, (_, first), (_, second) = recruiting.invitation_rows(study, "")
    assert Visitor(ENTRY).response.status_code == Visitor(first[:-1]).response.status_code == 403
    Visitor(first).finish()
    purge_panel_ids(study)
    assert "already taken part" in Visitor(first).text
    assert Visitor(second).start().step == "trial-1"


def test_who_to_pay_tells_a_finisher_who_withdrew_from_somebody_who_left_early():
    study = make_study()
    for visitor in (Visitor(ENTRY + "?PROLIFIC_PID=a").start(), Visitor(ENTRY + "?PROLIFIC_PID=b").finish()):
        visitor.post(visitor.path + "withdraw", {})
    assert list(recruiting.payment_rows(study))[1:] == [("a", "withdrawn"), ("b", "finished, then withdrawn")]


def test_who_to_pay_has_ids_and_no_answers_and_can_be_purged():
    study = make_study()
    Visitor(ENTRY + "?PROLIFIC_PID=b").finish()
    Visitor(ENTRY + "?PROLIFIC_PID=a").start()
    assert list(recruiting.payment_rows(study)) == [
        ["panel_id", "status"],
        ("a", "unfinished"),
        ("b", "finished"),
    ]
    assert purge_panel_ids(study) == 1
    go_quiet()
    assert purge_panel_ids(study) == 1
    assert len(list(recruiting.payment_rows(study))) == 1
    assert Trial.objects.exclude(response="").count() == 4


def test_new_runs_are_limited_per_address(settings):
    make_study()
    settings.RUNS_PER_ADDRESS, settings.BEHIND_PROXY = 2, True
    statuses = [Visitor(ENTRY, x_forwarded_for=f"10.0.0.{n}, 192.0.2.1").send().response.status_code for n in range(3)]
    assert statuses == [200, 200, 429]
    assert Visitor(ENTRY, x_forwarded_for="192.0.2.2").send().step == "background-1"


def test_texts_are_markdown_and_hostile_text_stays_text():
    hostile = '<script>alert(1)</script> {{ 7 }} "><img src=x>'
    rows = [row | {"headline": hostile, "body": f"{hostile} {row['body']}"} for row in article_rows()]
    why = {"page": "trial", "name": "why", "kind": "text", "label": f"**Why?** {hostile}", "required": False}
    study = make_study(make_pool(rows), draft=True, questions=[why])
    texts = Texts(title=hostile, consent=f"**Bold** {hostile} ![](http://127.0.0.1/pixel) [x](javascript:alert(1))")
    change_design(study, replace(study.design, texts=texts))
    open_study(study)
    visitor = Visitor(ENTRY)
    assert "<strong>Bold</strong>" in visitor.html
    assert 'href="javascript' not in visitor.html
    for page in (
        visitor.html,
        visitor.start().html,
        visitor.send(why=hostile, answer=None).html,
        visitor.finish(why=hostile).html,
    ):
        assert "<script>alert" not in page
        assert "<img" not in page
    assert Trial.objects.first().details["why"] == hostile


@pytest.mark.parametrize(
    ("language", "pages", "words", "direction"),
    [("da", "da", "Et menneske", "ltr"), ("ru", "ru", "Человек", "ltr"), ("ar", "en", "A human", "rtl")],
)
def test_pages_and_articles_carry_their_languages(language, pages, words, direction):
    make_study(make_pool(language=language))
    visitor = Visitor(ENTRY).start()
    assert visitor.page.css_first("html").attributes["lang"] == pages
    assert visitor.page.css_first("article").attributes["lang"] == language
    assert visitor.page.css_first("article").attributes["dir"] == direction
    assert words in visitor.text


def test_later_edits_to_the_pool_change_nothing_that_is_shown():
    study = make_study()
    before = set(study.pool.articles.values_list("body", flat=True))
    study.pool.articles.all().delete()
    study.design = Design()
    study.save()
    visitor = Visitor(ENTRY).start()
    assert visitor.bodies[0] in before
    assert "How sure are you?" in visitor.text


@pytest.mark.parametrize(
    ("agent", "touch", "device"),
    [
        ("Mozilla/5.0 (Linux; Android 15) Chrome/150 Mobile Safari/537", True, "phone"),
        ("Mozilla/5.0 (Linux; Android 15) Chrome/150 Safari/537", True, "tablet"),
        ("Mozilla/5.0 (Macintosh; Intel Mac OS X) Safari/605", True, "tablet"),
        ("Mozilla/5.0 (Macintosh; Intel Mac OS X) Safari/605", False, "desktop"),
        ("Mozilla/5.0 (Windows NT 10.0) Chrome/150", True, "desktop"),
    ],
)
def test_the_device_is_told_from_the_browser(agent, touch, device):
    assert device_of(agent, touch) == device


def test_a_panel_id_leads_to_the_last_feedback_and_the_code_but_never_into_a_lab_run():
    study = make_study(conditions=[{"name": "taught", "feedback": True}])
    visitor = Visitor(ENTRY + "?PROLIFIC_PID=a").start()
    while visitor.step != "feedback-4":
        visitor.send()
    assert study.exits.get(kind="completed").code in Visitor(ENTRY + "?PROLIFIC_PID=a").finish().text
    Visitor(ENTRY + "lab/?PROLIFIC_PID=b").start()
    assert Visitor(ENTRY + "?PROLIFIC_PID=b").step is None


def test_an_option_is_stored_as_it_was_chosen():
    make_study(questions=[{"name": "income", "label": "Income?", "options": ["10", "10,000", "10.0"]}])
    for option in ("10,000", "10.0"):
        Visitor(ENTRY).start(income=option)
        assert Participant.objects.last().background["income"] == option
