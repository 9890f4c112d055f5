"""PAN's pairs in, and its answers out."""

from dataclasses import dataclass

import numpy as np

from detectors.models import Run
from detectors.runs import Report
from detectors.saved import is_outside_range, prepare_for, score_with, unseen_by
from results.statistics.pan import PanMetrics, pan_metrics
from whowrote.articles.layouts import Layout, Sheet
from whowrote.articles.text.chances import first_is_machine
from whowrote.articles.text.recipe import Text
from whowrote.tables.reader import File


@dataclass(frozen=True)
class PairAnswer:
    id: str
    is_human: float
    """Above 0.5 if the second text is the human's."""


@dataclass(frozen=True)
class AnsweredPairs:
    rows: list[PairAnswer]
    metrics: PanMetrics | None
    remark: str
    """What the detector's recipe did to the texts, if anything."""


def answer_pairs(run: Run, pairs: File, truth: File | None, report: Report) -> AnsweredPairs:
    """Each pair's answer, and the metrics if the truth is given.

    A pair with a text that the detector was fitted on, or cannot judge, gets no answer: exactly 0.5.
    """
    sheet = Sheet(pairs, Layout(), truth)
    sheet.table.require(sheet.columns, "id", "text1", "text2")
    ids = [row.cells[sheet.columns["id"]] for row in sheet.table.rows]
    texts = [
        prepare_for(run, Text(key=f"{n} {side}", story=str(n), original=row.cells[side]))
        for n, row in enumerate(sheet.table.rows)
        for side in ("text1", "text2")
    ]

    _, scored = score_with(run, unseen_by(run, texts), report)
    by_key = {each.text.key: each.p_machine for each in scored}
    p_machine = np.array([by_key.get(text.key) for text in texts], dtype=float)
    answers = np.nan_to_num(first_is_machine(p_machine[0::2], p_machine[1::2]), nan=0.5)
    rows = [PairAnswer(key, float(answer)) for key, answer in zip(ids, answers, strict=True)]

    metrics = None
    if truth:
        labels = np.array([text.is_machine for _, text in sheet.texts()[0::2]])
        metrics = pan_metrics(labels, answers)
    return AnsweredPairs(rows, metrics, _remark(run, texts))


def _remark(run: Run, texts: list[Text]) -> str:
    sentences = []
    if changed := [text for text in texts if text.body != text.original]:
        sentences.append(f"The recipe of its training texts tidied or cut {len(changed):,} of {len(texts):,} texts.")
    if outside := [text for text in texts if is_outside_range(run, text)]:
        sentences.append(f"{len(outside):,} texts are outside the word range that it was fitted on.")
    return " ".join(sentences)
