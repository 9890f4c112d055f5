"""Random slopes, and the small-sample test that goes with them."""

import math
from statistics import fmean

import numpy as np
import pytest
from scipy import stats

from results import stored_model
from results.statistics.formula import Withheld, choose_formula
from results.statistics.mixed import fit_mixed_model
from tests.results.simulation import condition_effects

pytestmark = pytest.mark.same_everywhere

ARTICLE, PERSON = np.tile(np.arange(8), 20), np.repeat(np.arange(20), 8)
GROUPS = {"article": ARTICLE, "participant": PERSON}
CORRECT = np.random.default_rng(0).random(160) < 0.6
CONDITION, SOURCE = (PERSON % 2).tolist(), (ARTICLE % 2).tolist()


def test_an_effect_that_varies_by_article_around_zero_is_seldom_reported():
    assert fmean(row.p < 0.05 for row in condition_effects(50, effect_sd=0.4)) <= 0.08
    assert fmean(row.p < 0.05 for row in condition_effects(50, effect_sd=0.4, slopes=False)) > 0.15


def test_a_real_effect_is_still_found():
    assert all(row.p < 0.05 for row in condition_effects(5, effect_sd=0.4, accuracies=(0.58, 0.75)))


def test_a_term_gets_a_slope_for_each_group_that_it_varies_within():
    formula = choose_formula(CORRECT, {"condition": CONDITION, "source": SOURCE}, GROUPS, {})
    assert formula.written() == (
        "correct ~ condition + source + (1 | article) + (1 | participant) + (1 | article:condition) "
        "+ (1 | participant:source)"
    )
    # Eight articles, less the intercept and the source.
    assert formula.degrees_of_freedom == 6


def test_a_slope_that_single_answers_cannot_show_is_named_as_left_out():
    formula = choose_formula(CORRECT, {"place": ARTICLE.tolist()}, GROUPS, {})
    assert formula.slopes == []
    assert formula.notes == ["place has no slope by participant: none has two answers at one of its levels."]


def test_tests_and_intervals_use_students_t():
    model = fit_mixed_model(choose_formula(CORRECT, {"condition": CONDITION}, GROUPS, {}))
    row, student = model.terms[1], stats.t(7)
    assert row.p == pytest.approx(2 * student.sf(abs(row.estimate) / row.se))
    assert math.log(row.odds_ratio.interval[1]) == pytest.approx(row.estimate + student.ppf(0.975) * row.se)


def test_a_term_that_anothers_masks_reduce_to_one_level_says_why():
    school = [Withheld.MASKED if person % 2 else person % 4 for person in PERSON]
    formula = choose_formula(CORRECT, {"condition": CONDITION, "school": school}, GROUPS, {})
    assert [term.name for term in formula.terms] == ["school"]
    assert formula.notes == [
        "condition is left out: it has fewer than two levels where no other term is masked or missing.",
        "80 answers are left out because masking hides a term's value for them.",
    ]


def test_a_kept_fit_serves_only_the_same_data_and_form_and_the_same_code(monkeypatch, settings, tmp_path):
    def model(slopes=True, correct=CORRECT, condition=CONDITION, groups=GROUPS):
        return stored_model.StoredModel(choose_formula(correct, {"condition": condition}, groups, {}, slopes=slopes))

    settings.CACHE = tmp_path
    model().fitted()
    assert (model().kept.exists(), model(slopes=False).kept.exists()) == (True, False)
    assert not model(correct=CORRECT[::-1]).kept.exists()
    assert not model(condition=CONDITION[::-1]).kept.exists()
    assert not model(condition=[level + 1 for level in CONDITION]).kept.exists()
    assert not model(groups=GROUPS | {"article": ARTICLE[::-1]}).kept.exists()
    monkeypatch.setattr(stored_model, "METHOD", ["other code"])
    assert not model().kept.exists()
