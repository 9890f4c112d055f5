"""Running a detector on a pool, and using a saved one on other texts."""

import dataclasses
import json
import shutil
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from detectors.methods import method_class
from detectors.methods.interface import Context, Method
from detectors.models import Run, Score
from detectors.scoring import Scored, Scoring, can_judge, predict, training_of
from whowrote.articles.models import Pool, digest_of
from whowrote.articles.text import overlap
from whowrote.articles.text.recipe import HUMAN, Text
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.jobs.sharing import share_out
from whowrote.options import build

Report = Callable[[float, str], None]


def start_detection(pool: Pool, method: str, values: Mapping[str, Any]) -> Job:
    cls = method_class(method)
    arguments = {
        "method": method,
        "options": dataclasses.asdict(build(cls.options_class, values)),
        "folder": f"detectors/{uuid.uuid4().hex}",
    }
    return create_job("detect", f"Run {method} on {pool}", pool, needs_model=cls.needs_model, **arguments)


def run_detection(progress: Progress, method: str, options: dict[str, Any], folder: str) -> str:
    pool, path = progress.job.pool, Path(settings.MEDIA_ROOT) / folder
    detector = make_method(method, options, pool.language, progress.report)
    others = pool.articles.usable().filter(split__in=["train", "validation"]).texts()
    scoring = Scoring(test_texts(pool), others, detector.options.seed, detector.stories_needed)
    training = [
        vars(t) | {"original": "", "group": int(g)} for t, g in zip(scoring.training, scoring.groups, strict=True)
    ]
    _save_training(path, json.dumps(training))
    if detector.shareable:
        bodies = list(dict.fromkeys(text.body for text in (*scoring.targets, *scoring.training)))
        share_out(progress, "detect-part", bodies, up_to=0.5, method=method, options=options)
    scores = list(scoring.scores(detector, path))
    notes = [
        "Scored out-of-fold by story, since the pool has no train split with both classes."
        if scoring.out_of_fold
        else f"Fitted on {len(training):,} articles of the train and validation splits."
    ]
    if scoring.crossing:
        notes.append(f"{scoring.crossing:,} articles share a story or a text with the test and were not fitted on.")
    trained_on = list(dict.fromkeys(text.key for text in scoring.training))
    summary = _store(progress, method, method, detector, scores, notes, trained_on=trained_on, saved=folder)
    shutil.rmtree(path / "folds", ignore_errors=True)
    return summary


def run_part(progress: Progress, items: list[str], method: str, options: dict[str, Any]) -> str:
    make_method(method, options, progress.job.pool.language, progress.report).measure(items)
    return "Measured."


def start_application(run: Run, pool: Pool) -> Job:
    _require_saved(run)
    if pool == run.pool:
        raise Refusal(f"{run} has scored {pool} already. Choose another pool, or run it anew.")
    return create_job(
        "apply",
        f"Score {pool} with {run} from {run.pool}",
        pool,
        needs_model=method_class(run.method).needs_model,
        run_id=run.pk,
    )


def run_application(progress: Progress, run_id: int) -> str:
    run = Run.objects.filter(pk=run_id).first()
    if run is None:
        raise Refusal("The detector has been deleted.")
    texts = test_texts(progress.job.pool)
    fresh = unseen_by(run, texts)
    if not fresh:
        raise Refusal(f"{progress.job.pool} has no test articles that {run} was not fitted on.")
    detector, scores = score_with(run, fresh, progress.report)
    notes = [f"Fitted on {run.pool}."]
    if len(fresh) < len(texts):
        notes.append(f"{len(texts) - len(fresh):,} articles are unscored because it was fitted on their story.")
    name = f"{run.name} from {run.pool}"[:150]
    return _store(progress, name, run.method, detector, scores, notes, trained_on=run.trained_on)


def unseen_by(run: Run, texts: Sequence[Text]) -> list[Text]:
    """Ids mean nothing outside the run's pool, so a story that it was fitted on is known by its text."""
    training = _load_training(run)[0]
    known = overlap.overlapping((text.body for text in texts), (text.body for text in training))
    seen = {text.story for text, overlaps in zip(texts, known, strict=True) if overlaps}
    return [text for text in texts if text.story not in seen]


def start_judging(run: Run, text: str) -> Job:
    _require_saved(run)
    return create_job(
        "judge",
        f"Score a text with {run}",
        run.pool,
        needs_model=method_class(run.method).needs_model,
        run_id=run.pk,
        text=text,
    )


def run_judging(progress: Progress, run_id: int, text: str) -> str:
    run = Run.objects.get(pk=run_id)
    if not (fresh := unseen_by(run, [Text(body=text.strip())])):
        return f"{run} was fitted on this text, so its score would say nothing. Its own pool's results have a fair one."
    (scored,) = score_with(run, fresh, progress.report)[1]
    if scored.p_machine is None:
        return f"{run} abstains: it cannot judge this text."
    machine = scored.p_machine > 0.5
    # The verdict is at equal odds and the author is not, so a close call can have them differ.
    author = f" The likeliest author is {scored.author}." if machine and scored.author not in ("", HUMAN) else ""
    return f"{run} says {'machine' if machine else 'human'}: p_machine is {scored.p_machine:.3f}.{author}"


def score_with(run: Run, texts: Sequence[Text], report: Report) -> tuple[Method, list[Scored]]:
    """A saved detector is its options and training texts, plus the weights of a fit that is slow to repeat."""
    detector = make_method(run.method, run.options, run.pool.language, report)
    scores = [Scored(text, "", None) for text in texts if not can_judge(text.body)]
    if judged := [text for text in texts if can_judge(text.body)]:
        training, groups = _load_training(run)
        measured = detector.measure([text.body for text in (*training, *judged)])
        predictor = detector.fit(training_of(training, measured[: len(training)], groups, run.folder))
        scores += predict(predictor, judged, measured[len(training) :])
    return detector, scores


def delete_run(run: Run) -> None:
    """A row in an opened study's results stays, so that nobody can drop a detector after seeing how it did."""
    if studies := ", ".join(
        run.pool.studies.filter(parent=None, opened_at__isnull=False).values_list("slug", flat=True)
    ):
        raise Refusal(f"{run} stands in the results of {studies}, so it cannot be deleted.")
    run.delete()
    if run.saved:
        shutil.rmtree(run.folder, ignore_errors=True)


def make_method(name: str, options: Mapping[str, Any], language: str, report: Report) -> Method:
    cls = method_class(name)
    return cls(build(cls.options_class, options), Context(language, settings.MODELS, settings.CACHE, report))


def test_texts(pool: Pool) -> list[Text]:
    """The test split, and the bodies that studies took from it before they were edited or removed."""
    taken = pool.snapshots.filter(split="test", binding=True).order_by("id").values("key", "source", "story", "body")
    texts = [*(Text(**row) for row in taken), *pool.articles.usable().filter(split="test").texts()]
    return sorted({(text.key, text.body): text for text in texts}.values(), key=lambda text: text.key)


def _store(
    progress: Progress,
    name: str,
    method: str,
    detector: Method,
    scores: Iterable[Scored],
    notes: list[str],
    **fields: Any,
) -> str:
    pool, context = progress.job.pool, detector.context
    rows = [
        Score(
            article=each.text.key,
            digest=digest_of(each.text.body),
            variant=each.variant,
            p_machine=0.5 if each.p_machine is None else each.p_machine,
            abstained=each.p_machine is None,
            author=each.author,
        )
        for each in scores
    ]
    if abstained := sum(row.abstained for row in rows if not row.variant):
        notes.append(f"It abstained on {abstained:,} texts, which count as 0.5.")
    notes += context.notes + _own_work(pool, context)
    with progress.saving():
        # A worker that died between this commit and the job's end must not leave a second run.
        if not (run := Run.objects.filter(job=progress.job).first()):
            told = {
                "notes": notes,
                "revisions": context.revisions,
                "curves": context.curves,
                "job": progress.job,
            }
            run = Run.add(pool, name, method=method, options=dataclasses.asdict(detector.options), **told, **fields)
            for row in rows:
                row.run = run
            Score.objects.bulk_create(rows, batch_size=1000)
    return " ".join([f"{run} scored {sum(not row.variant for row in rows):,} articles.", *notes])


def _own_work(pool: Pool, context: Context) -> list[str]:
    writers = set(pool.articles.values_list("source", "provenance__settings__model").distinct())
    return [
        f"{model} also wrote the articles of {source}, which makes them easier for it."
        for model in context.revisions
        for source, writer in sorted(writers, key=str)
        if model == writer or model.rpartition("/")[2].casefold() == source.casefold()
    ]


def _save_training(folder: Path, training: str) -> None:
    """Weights from an interrupted attempt are kept only if the pool has not changed since."""
    path = folder / "training.json"
    if path.exists() and path.read_text() != training:
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(training)


def _load_training(run: Run) -> tuple[list[Text], np.ndarray]:
    _require_saved(run)
    records = json.loads((run.folder / "training.json").read_text())
    groups = np.array([record.pop("group") for record in records])
    return [Text(**record) for record in records], groups


def _require_saved(run: Run) -> None:
    if not run.saved:
        raise Refusal(f"{run} holds scores only. A detector that was fitted on this pool can score other texts.")
