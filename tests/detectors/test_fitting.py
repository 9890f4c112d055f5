import json

import numpy as np
import pytest

from detectors.methods.fitting import calibrate
from detectors.methods.interface import Context
from tests.making import article_rows, command, make_pool

IS_MACHINE = np.arange(40) % 2 == 1


def test_a_score_that_points_the_wrong_way_abstains_and_says_so(tmp_path):
    context = Context("en", tmp_path, tmp_path)
    assert np.isnan(calibrate(context, -1.0 * IS_MACHINE, IS_MACHINE)(np.array([-1.0, 0.0]))).all()
    assert "wrong way" in context.notes[0]


def test_a_stack_uses_only_the_parts_that_point_the_right_way(tmp_path):
    weak = IS_MACHINE + np.random.default_rng(0).normal(0, 1, 40)
    calibrated = calibrate(Context("en", tmp_path, tmp_path), np.column_stack([weak, -1.0 * IS_MACHINE]), IS_MACHINE)
    low, high, high_again = calibrated(np.array([[0, 0], [1, 0], [1, -1.0]]))
    assert low < high == high_again


@pytest.mark.django_db
def test_a_leak_that_nothing_recognises_is_not_turned_into_a_good_score(monkeypatch):
    """Each text shares words with one of the other class, so a fit that has seen that one gets it wrong."""
    monkeypatch.setattr("whowrote.articles.text.versions.find_versions", lambda machines, humans: [])
    rows = article_rows(40, paired=False, telling=False)
    for number, row in enumerate(rows):
        row["story"] = f"row {number}"
        row["body"] += "".join(f" name{number // 2}x{word}" for word in range(40))
    make_pool(rows)
    command("detect", "pool", "tfidf")
    assert json.loads(command("results", "--pool", "pool", "--json"))["judges"][0]["auroc"] <= 0.55
