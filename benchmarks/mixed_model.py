"""How often the mixed model reports a condition's effect, with 16 articles and 200 people. About two minutes."""

from statistics import fmean

from benchmarks.setting import table

# isort: split
from tests.results.simulation import condition_effects

STUDIES = 400
TRUTHS = {
    "no mean effect, SD 0.4 by article": {"effect_sd": 0.4},
    "no mean effect, SD 0.8 by article": {"effect_sd": 0.8},
    "no effect on any article": {"effect_sd": 0},
    "58% against 66%, SD 0.4 by article": {"effect_sd": 0.4, "accuracies": (0.58, 0.66)},
}


def reported(truth, slopes):
    return f"{fmean(row.p < 0.05 for row in condition_effects(STUDIES, slopes=slopes, **truth)):.1%}"


if __name__ == "__main__":
    rows = ((name, reported(truth, True), reported(truth, False)) for name, truth in TRUTHS.items())
    table(f"Studies with p < 0.05, of {STUDIES}", ["truth", "slopes (default)", "crossed intercepts"], rows)
