from itertools import combinations, islice
from statistics import fmean

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from results.plain import as_json
from results.statistics.agreement import cohen_kappa, crowd_is_right, fleiss_kappa
from results.statistics.curves import roc, slope
from results.statistics.estimates import NOBODY
from results.statistics.formula import choose_formula
from results.statistics.mixed import fit_mixed_model
from results.statistics.pan import pan_metrics
from results.statistics.performance import performance_of
from results.statistics.power import Assumptions, Size, power_of, simulate
from results.statistics.verdicts import Verdicts
from whowrote.articles.text.chances import first_is_machine

pytestmark = pytest.mark.same_everywhere


def detector(truth, scores):
    items, scores = np.arange(len(truth)), np.array(scores, dtype=float)
    truth, said = np.array(truth, dtype=bool), scores > 0.5
    return Verdicts(items, items, np.full(len(items), NOBODY), truth, said, (said == truth).astype(float), scores)


def studies(accuracies, count=1000, **assumptions):
    return islice(simulate(accuracies, Size(96, 120, 16), Assumptions(**assumptions), np.random.default_rng(0)), count)


@given(
    st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.2, 0.5, 0.7, 1])), min_size=2),
    st.sampled_from([0.25, 0.5]),
)
def test_a_row_equals_scikit_learns_metrics_under_the_designs_weights(cases, share):
    verdicts = detector(*zip(*cases, strict=True))
    assume(verdicts.has_both_classes)
    truth, said, row = verdicts.is_machine, verdicts.said_machine, as_json(performance_of(verdicts, share))
    weights = np.where(truth, share / truth.sum(), (1 - share) / (~truth).sum())
    assert row["accuracy"] == pytest.approx(metrics.accuracy_score(truth, said, sample_weight=weights))
    assert row["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(truth, said))
    assert row["auroc"] == pytest.approx(metrics.roc_auc_score(truth, verdicts.score))
    expected = metrics.precision_recall_fscore_support(truth, said, sample_weight=weights, zero_division=np.nan)
    for index, side in enumerate(("human", "machine")):
        for name, values in zip(("precision", "recall", "f1"), expected, strict=False):
            assert row[side][name] == (None if np.isnan(values[index]) else pytest.approx(values[index]))
    low, high = row["balanced_accuracy_interval"]
    assert 0 <= low <= row["balanced_accuracy"] + 1e-9 <= high + 2e-9 <= 1 + 2e-9
    assert (row["p_against_chance"] < 0.05) == (not low <= 0.5 <= high)


@pytest.mark.parametrize(("article_sd", "participant_sd"), [(0.7, 0.3), (0.3, 1.0), (1.2, 0.8)])
def test_the_interval_covers_the_truth_in_93_to_97_percent_of_studies(article_sd, participant_sd):
    intervals = [
        arm.balanced_accuracy().rate_interval()
        for (arm,) in studies([0.58], article_sd=article_sd, participant_sd=participant_sd)
    ]
    assert 0.93 <= fmean(low <= 0.58 <= high for low, high in intervals) <= 0.97


@pytest.mark.parametrize("effect_sd", [0, 0.8])
def test_a_condition_with_no_mean_effect_is_called_significant_in_at_most_7_percent(effect_sd):
    p_values = [
        (b.balanced_accuracy() - a.balanced_accuracy()).p_against_zero()
        for a, b in studies([0.58, 0.58], effect_sd=effect_sd)
    ]
    assert 0.03 <= fmean(p < 0.05 for p in p_values) <= 0.07


def test_a_detector_as_good_as_the_humans_is_seldom_called_different():
    p_values = []
    for humans, other in studies([0.58, 0.58], participant_sd=0):
        once = other.where(np.unique(other.item, return_index=True)[1])
        p_values.append(
            (
                detector(once.is_machine, once.said_machine).balanced_accuracy() - humans.balanced_accuracy()
            ).p_against_zero()
        )
    assert fmean(p < 0.05 for p in p_values) <= 0.07


def test_power_grows_with_the_effect_and_is_the_error_rate_without_one():
    none, small, large = (power_of(Size(96, 120, 16), Assumptions(effect=effect)) for effect in (0, 4, 10))
    assert none < 0.08 < small < 0.95 < large
    assert power_of(Size(96, 120, 16, share=0.1), Assumptions(effect=4)) < small - 0.1


def test_the_pan_example_matches():
    truth = np.array([1, 0, 1, 1, 0, 0, 1, 0, 1, 0], dtype=bool)
    found = pan_metrics(truth, np.array([0.9, 0.2, 0.5, 0.35, 0.5, 0.7, 0.8, 0.1, 0.65, 0.45]))
    assert list(as_json(found).values()) == pytest.approx([0.780, 0.816, 0.720, 0.667, 0.682, 0.733], abs=0.001)


def test_equal_scores_leave_a_pair_unanswered():
    assert first_is_machine(np.array([0.9, 0.3, 1, 0.1]), np.array([0.5, 0.3, 1, 0.5])).tolist() == pytest.approx(
        [0.9, 0.5, 0.5, 0.1]
    )


def test_a_crowd_is_the_mean_over_every_group_of_its_size():
    votes = [1, 1, 1, 1, 0, 0, 0]
    assert crowd_is_right(np.array([4]), np.array([7]), 3)[0] == pytest.approx(
        fmean(sum(g) > 1 for g in combinations(votes, 3))
    )


def test_kappas():
    first, second = np.random.default_rng(0).random((2, 50)) > 0.3
    assert cohen_kappa(first, second) == pytest.approx(metrics.cohen_kappa_score(first, second))
    assert cohen_kappa(first | True, first | True) is None
    assert fleiss_kappa(np.array([4, 0, 2, 1]), np.array([4, 4, 4, 1])) == pytest.approx((7 / 9 - 0.5) / 0.5)


def test_true_positives_at_a_false_positive_rate_never_exceed_that_rate():
    found = roc(detector([0] * 20 + [1] * 4, [0.1] * 18 + [0.6, 0.8] + [0.9, 0.7, 0.6, 0.2]))
    assert (found.tpr_at_1, found.tpr_at_5) == (0.25, 0.5)


def test_learning_is_the_least_squares_slope():
    verdicts, positions = detector([1] * 6, [0, 0, 1, 0, 1, 1]), np.arange(6.0)
    assert slope(verdicts, positions).value == pytest.approx(np.polyfit(positions, verdicts.correct, 1)[0])


@pytest.mark.parametrize(
    ("correct", "factors", "why"),
    [
        ([True] * 60, {}, "all right or all wrong"),
        ([True, False] * 15 + [True] * 30, {"k": [1] * 30 + [2] * 30}, "k=2 are all right or all wrong"),
        ([True, False] * 30, {"k": [1] * 30 + [2] * 30, "j": [1] * 30 + [2] * 30}, "cannot be told apart"),
        ([True, False] * 9, {}, "at least 5 participants"),
    ],
)
def test_a_model_that_cannot_be_estimated_says_why(correct, factors, why):
    index = np.arange(len(correct))
    model = fit_mixed_model(
        choose_formula(np.array(correct), factors, {"article": index % 6, "participant": index // 6}, {})
    )
    assert (model.terms, why in model.problem) == ([], True)


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.2, 0.5, 0.7, 1])), max_size=40))
def test_the_roc_curve_is_scikit_learns(rows):
    truth, scores = zip((False, 0.5), (True, 0.5), *rows, strict=True)
    false, true, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    found = roc(detector(truth, scores))
    assert (found.false_positive_rate, found.true_positive_rate) == (false.tolist(), true.tolist())
