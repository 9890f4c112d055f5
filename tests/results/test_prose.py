"""The opening paragraph and the methods paragraph say what is so, and say it at once."""

import re

import pytest

from experiments.answers.exclusions import overrule
from experiments.answers.importing import import_responses
from experiments.models import Participant, Study
from tests.making import article_rows, as_file, command, items_of, make_pool, make_study
from tests.results.test_studies import results, score
from tests.visitors import Visitor
from whowrote.articles.models import Generator
from whowrote.jobs.models import Job

pytestmark = pytest.mark.django_db(transaction=True)

SETTINGS = {"model": "gpt2", "prompt": "headline", "temperature": 1.7} | dict.fromkeys(
    ("top_p", "frequency_penalty", "presence_penalty", "max_tokens")
)


def report(client, study):
    return client.get(f"/admin/studies/{study.pk}/report.html").getvalue().decode()


def page(client, study):
    return client.get(f"/admin/studies/{study.pk}/results/").text


def openings(client, study):
    shown = [re.search(r'class="answer">(.*?)</p>', html)[1] for html in (page(client, study), report(client, study))]
    return {*shown, command("results", study.slug).splitlines()[0]}


def test_the_opening_gives_the_flagged_and_the_figure_without_them(researcher):
    study = make_study(make_pool(article_rows(4)))
    rows = [
        {"participant": person, "article": item.texts[0].key, "flags": flags}
        | {"answer": "human" if flags or item.texts[0].source == "human" else "machine"}
        for person, flags in enumerate(["", "", "speeding", "speeding copying"])
        for item in items_of(study)
    ]
    import_responses(study, as_file(rows))
    (opening,) = openings(researcher, study)
    assert "with 75.0% balanced accuracy" in opening
    assert (
        "2 of the 4 were flagged (1 for copying text, 2 for speeding), and without them the figure is 100.0%" in opening
    )
    flagged = results()["flagged"]
    assert (flagged["participants"], flagged["without"]["n"], flagged["without"]["balanced_accuracy"]) == (2, 16, 1)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ([], "3 of the 3 were flagged (3 for speeding), which leaves nobody for a figure without them."),
        (["speeding"], "The results leave out 3 excluded finishers, 3 of them flagged."),
    ],
)
def test_the_opening_tells_of_a_study_that_scripts_filled(researcher, rules, words):
    study = make_study(exclude_for=rules)
    for _ in range(3):
        Visitor("/s/study/").finish()
    (opening,) = openings(researcher, study)
    assert words in opening


def test_imported_texts_are_not_credited_to_a_cancelled_run_of_the_same_name(researcher):
    pool = make_pool(article_rows(4, ["gpt2"]))
    Job.objects.create(
        kind="generate", pool=pool, state="cancelled", arguments={"source": "gpt2", "settings": SETTINGS}
    )
    Generator.objects.create(pool=pool, source="gpt2", model="gpt2", settings=SETTINGS)
    text = report(researcher, make_study(pool))
    assert "temperature" not in text
    assert "4 of them (gpt2) were written elsewhere and imported." in text


def test_each_generator_of_one_source_is_described_with_its_own_settings(researcher):
    pool = make_pool(article_rows(6, ["gpt2"]))
    for temperature, stories in ((1.7, "012"), (0.2, "34")):
        settings = SETTINGS | {"temperature": temperature}
        generator = Generator.objects.create(pool=pool, source="gpt2", model="gpt2", settings=settings)
        pool.articles.filter(key__in=[f"test0-{story}-gpt2" for story in stories]).update(generator=generator)
    assert (
        "gpt2 wrote 3 of them (gpt2) from their headlines, with temperature 1.7. "
        "gpt2 wrote 2 of them (gpt2) from their headlines, with temperature 0.2. "
        "1 of them (gpt2) was written elsewhere and imported."
    ) in report(researcher, make_study(pool))


@pytest.mark.parametrize("applied", [{"temperature": 1}, None], ids=["recorded", "known of the provider"])
def test_a_generator_is_described_with_the_sampling_that_applied(researcher, applied):
    pool = make_pool(article_rows(4, ["bot"]))
    settings = SETTINGS | {"model": "m", "base_url": "https://api.anthropic.com/v1", "seed": 0}
    settings |= {"temperature": 1.5, "presence_penalty": 0.2}
    generator = Generator.objects.create(pool=pool, source="bot", model="m", settings=settings, applied=applied)
    pool.articles.filter(source="bot").update(generator=generator)
    assert (
        "with temperature 1. The endpoint did not take temperature 1.5 (it used 1) or presence penalty 0.2 or a seed."
    ) in report(researcher, make_study(pool))


def test_the_report_and_the_page_follow_every_change(researcher):
    study = make_study()
    score(study.pool, "oracle")
    Visitor("/s/study/").finish()
    changes = {
        "recruited through Prolific": lambda: Study.objects.update(panel="prolific"),
        "included 1 participant": lambda: overrule(Participant.objects.get(), "include", "Reads fast"),
        "<h1>renamed</h1>": lambda: Study.objects.update(slug="renamed"),
        "The detector seer": lambda: study.pool.detector_runs.update(name="seer"),
    }
    for words, change in changes.items():
        assert words not in report(researcher, study)
        change()
        assert words in report(researcher, study)

    assert "1 for speeding" in page(researcher, study)
    Participant.objects.update(flags=[])
    assert "1 for speeding" not in page(researcher, study)


def test_a_pages_figures_show_the_numbers_of_that_loading(researcher, django_assert_max_num_queries):
    def figure(html):
        address = re.search(r'src="(side-by-side[^"]*)"', html)[1].replace("&amp;", "&")
        with django_assert_max_num_queries(6):
            return researcher.get(f"/admin/studies/{study.pk}/results/{address}").content

    study = make_study()
    score(study.pool, "oracle")
    before = page(researcher, study)
    drawn = figure(before)
    Visitor("/s/study/").finish()
    assert figure(before) == drawn != figure(page(researcher, study))
