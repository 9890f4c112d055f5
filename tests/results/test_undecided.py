"""A tied majority and a score of exactly 0.5 are half right."""

import numpy as np
import pytest
from scipy.special import ndtri
from sklearn import metrics

from experiments.answers.importing import import_responses
from results.statistics.agreement import cohen_kappa
from tests.making import article_rows, as_file, items_of, make_pool, make_study
from tests.results.test_studies import judges, results, score

pytestmark = pytest.mark.django_db(transaction=True)


def two_judges(study, conditions=("standard",)):
    """One is always right. The other is right on human articles, and on the machine's of two stories in eight."""
    rows = []
    for item in items_of(study):
        truth = "human" if item.texts[0].source == "human" else "machine"
        doubter = truth if item.texts[0].story in ("test0-0", "test0-1") else "human"
        rows += [
            {"participant": condition + person, "condition": condition, "article": item.texts[0].key, "answer": answer}
            for condition in conditions
            for person, answer in (("sharp", truth), ("doubter", doubter))
        ]
    import_responses(study, as_file(rows))


def test_the_majority_of_two_is_as_good_as_one_person_in_every_table():
    study = make_study(make_pool(article_rows(8, ["bot", "droid"])), conditions=[{"name": "a"}, {"name": "b"}])
    two_judges(study, "ab")
    found = results()
    rows = [row for part in ("judges", "by_condition", "by_generator") for row in found[part]]
    assert [row["name"] for row in rows] == ["humans", "majority"] * 5
    for humans, majority in zip(rows[::2], rows[1::2], strict=True):
        assert majority["balanced_accuracy"] == pytest.approx(humans["balanced_accuracy"])
        assert majority["accuracy_decided"] == pytest.approx(1)
    assert (found["judges"][1]["accuracy"], found["judges"][1]["undecided"]) == (13 / 16, 6 / 16)
    assert found["judges"][1]["d_prime"] == pytest.approx(ndtri(5 / 8) + ndtri(7.5 / 8))
    assert found["judges"][1]["against_humans"]["difference"] == pytest.approx(0)


def test_ties_are_halved_in_the_agreement_and_are_not_wrong_in_the_browser(researcher):
    study = make_study(make_pool(article_rows(8)))
    score(study.pool, "oracle")
    two_judges(study)
    (row,) = results()["agreement"]
    assert (row["both_right"], row["only_b_right"], row["kappa"]) == (13, 3, pytest.approx(5 / 8))

    browser = f"/admin/studies/{study.pk}/articles/?show="
    assert ">0 articles" in researcher.get(browser + "people").text
    assert researcher.get(browser + "disagree").text.count("½ majority") == 6
    page = researcher.get(f"/admin/studies/{study.pk}/results/").text
    assert all(words in page for words in ("Undecided", "37.5%", "Accuracy, decided"))


def test_a_detector_at_one_half_leans_to_neither_class():
    study = make_study(machine_share=25)
    score(study.pool, "silent", lambda article: 0.5)
    row = judges()["silent"]
    assert (row["accuracy"], row["human"]["recall"], row["machine"]["recall"], row["criterion"]) == (0.5, 0.5, 0.5, 0)
    assert (row["undecided"], row["accuracy_decided"]) == (1, None)


def test_a_tied_pair_is_half_right_whichever_text_came_first_and_unanswered_for_pan():
    study = make_study(make_pool(article_rows(4)), trial_type="pair")
    rows = [
        {"participant": item.texts[0].source, "article": item.texts[0].key, "second_article": item.texts[1].key}
        | {"answer": "human"}
        for item in items_of(study)
    ]
    import_responses(study, as_file(rows))
    found = results()
    majority = found["judges"][1]
    assert (majority["human"]["recall"], majority["machine"]["recall"], majority["undecided"]) == (0.5, 0.5, 1)
    assert [row["c_at_1"] for row in found["pan"] if row["name"] == "majority"] == [0]


def test_kappa_with_halves_is_kappa_over_every_way_to_decide_them():
    first, second = np.random.default_rng(0).choice([0, 0.5, 1], (2, 40))
    ways = [(up(first), down(second)) for up in (np.floor, np.ceil) for down in (np.floor, np.ceil)]
    assert cohen_kappa(first, second) == pytest.approx(metrics.cohen_kappa_score(*np.hstack(ways)))
