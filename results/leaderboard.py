"""A pool's detectors side by side on its test split, with no study."""

from collections import defaultdict
from typing import Any

import numpy as np

from detectors.models import Score
from detectors.scoring import UNSEEN
from results.analysis import by_generator, detector_row
from results.judges import Subjects, detectors_on
from results.statistics import curves
from results.statistics.verdicts import Verdicts, rate
from whowrote.articles.models import Pool

QUANTILES = {"lowest": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "highest": 1}


def pool_results(pool: Pool) -> dict[str, Any]:
    subjects = Subjects.of_pool(pool)
    items = np.arange(len(subjects.rows))
    share = float(subjects.is_machine.mean()) if len(items) else 0.5
    rows, judges = [], dict[str, Verdicts]()
    for detector in detectors_on(pool, subjects):
        row, verdicts = detector_row(detector, subjects, items, share)
        rows.append(row)
        judges |= {row["name"]: verdicts} if verdicts else {}
    roc = {name: curve for name, verdicts in judges.items() if (curve := curves.roc(verdicts))}
    for row in rows:
        row |= {name: roc.get(row["name"], {}).get(name) for name in ("tpr_at_1", "tpr_at_5")}
    return {
        "pool": pool.name,
        "machine_share": share,
        "judges": sorted(rows, key=lambda row: -(row["auroc"] or 0)),
        "by_generator": by_generator(judges, subjects),
        "roc": roc,
        "calibration": {name: curves.calibration(verdicts) for name, verdicts in judges.items()},
        "attribution": _attribution(pool, subjects, judges),
        **_robustness(pool, subjects, judges),
    }


def _attribution(pool: Pool, subjects: Subjects, judges: dict[str, Verdicts]) -> list[dict[str, Any]]:
    guesses: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    scores = Score.objects.filter(run__pool=pool, run__name__in=judges, variant="").exclude(author="")
    for name, key, digest, author in scores.values_list("run__name", "article", "digest", "author"):
        guesses[name][key, digest] = author
    rows = []
    for name, own in guesses.items():
        texts = [text for row in subjects.rows for text in row.texts]
        pairs = [(text.source, own.get((text.key, text.digest), "no answer")) for text in texts]
        sources = sorted({source for pair in pairs for source in pair}, key=lambda source: (source != "human", source))
        confusion = np.zeros((len(sources), len(sources)), dtype=int)
        for true, guessed in pairs:
            confusion[sources.index(true), sources.index(guessed)] += 1
        accuracy = judges[name].mean(np.array([true == guessed for true, guessed in pairs]))
        rows.append({"name": name, "sources": sources, "confusion": confusion.tolist()} | rate("accuracy", accuracy))
    return rows


def _robustness(pool: Pool, subjects: Subjects, judges: dict[str, Verdicts]) -> dict[str, Any]:
    variants: dict[tuple[str, str], dict[tuple[str, str], float]] = defaultdict(dict)
    scores = Score.objects.filter(run__pool=pool, run__name__in=judges).exclude(variant="").order_by("run", "variant")
    for name, variant, key, digest, chance in scores.values_list(
        "run__name", "variant", "article", "digest", "p_machine"
    ):
        variants[name, variant][key, digest] = chance
    rows: list[dict[str, Any]] = []
    for (name, variant), own in variants.items():
        chances = subjects.chances(own)
        verdicts = subjects.scored(np.flatnonzero(~np.isnan(chances)), chances)
        told = {"name": name, "variant": variant, "n": len(verdicts)}
        rows.append(told | rate("auroc", verdicts.auroc()) | rate("balanced_accuracy", verdicts.balanced_accuracy()))
    quantiles = []
    for name in dict.fromkeys(row["name"] for row in rows):
        if plain := judges[name].auroc():
            altered = [row["auroc"] for row in rows if row["name"] == name and not row["variant"].startswith(UNSEEN)]
            quantiles.append(
                {"name": name} | {key: float(np.quantile([plain.value, *altered], q)) for key, q in QUANTILES.items()}
            )
    return {"robustness": rows, "robustness_quantiles": quantiles}
