"""Running a detector on a pool."""

import dataclasses
import shutil
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from django.conf import settings

from detectors import training_files
from detectors.methods import method_class
from detectors.methods.interface import Context, Method
from detectors.models import Run, Score
from detectors.scoring import Scored, Scoring
from whowrote.articles.dependents import dependents_of
from whowrote.articles.models import Pool, digest_of
from whowrote.articles.text.recipe import Text
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress
from whowrote.jobs.sharing import share_out
from whowrote.options import build

Report = Callable[[float, str], None]


@dataclasses.dataclass(frozen=True)
class Origin:
    """How a detector was fitted. A run that applies it to another pool has the same origin."""

    method: str
    trained_on: list[str]
    stored_recipe: dict[str, Any] | None
    model_names: dict[str, str]


def start_detection(pool: Pool, method: str, values: Mapping[str, Any]) -> Job:
    cls = method_class(method)
    arguments = {
        "method": method,
        "options": dataclasses.asdict(build(cls.options_class, values)),
        "folder": f"detectors/{uuid.uuid4().hex}",
    }
    return create_job("detect", f"Run {method} on {pool}", pool, needs_model=cls.needs_model, **arguments)


def run_detection(progress: Progress, method: str, options: dict[str, Any], folder: str) -> str:
    pool = progress.job.pool
    path = Path(settings.MEDIA_ROOT) / folder
    detector = make_method(method, options, pool.language, progress.report)
    recipe = dataclasses.asdict(pool.recipe)
    others = pool.articles.usable().filter(split__in=["train", "validation"]).texts()
    scoring = Scoring(test_texts(pool), others, detector.options.seed, detector.stories_needed)
    training_files.save_texts(path, scoring.training, scoring.groups)

    # Fixed before any work, so that every part reads with the same models and revisions.
    model_names = detector.model_names()
    for name in model_names.values():
        progress.report(0, f"Looking for {name}")
        detector.context.locate(name)
    detector.options = dataclasses.replace(detector.options, **model_names)
    if detector.shareable:
        bodies = list(dict.fromkeys(text.body for text in (*scoring.targets, *scoring.training)))
        share_out(
            progress,
            "detect-part",
            bodies,
            up_to=0.5,
            method=method,
            options=options | model_names,
            revisions=detector.context.revisions,
        )

    scores = list(scoring.scores(detector, path))
    if not detector.repeatable:
        training_files.kept_measurements(path, detector, scoring.training)

    notes = [
        "Scored out-of-fold by story, since the pool has no train split with both classes."
        if scoring.out_of_fold
        else f"Fitted on {len(scoring.training):,} articles of the train and validation splits."
    ]
    if scoring.crossing:
        notes.append(f"{scoring.crossing:,} articles share a story or a text with the test and were not fitted on.")
    trained_on = list(dict.fromkeys(text.key for text in scoring.training))
    origin = Origin(method, trained_on, recipe, model_names)
    summary = store_run(progress, method, origin, detector, scores, notes, saved=folder)
    shutil.rmtree(path / "folds", ignore_errors=True)
    return summary


def run_part(
    progress: Progress, items: list[str], method: str, options: dict[str, Any], revisions: dict[str, str] | None = None
) -> str:
    make_method(method, options, progress.job.pool.language, progress.report, revisions).measure(items)
    return "Measured."


def delete_run(run: Run) -> None:
    """A row in an opened study's results stays, so that nobody can drop a detector after seeing how it did."""
    reporting = [dependent.name for dependent in dependents_of(run.pool) if dependent.reports_scores]
    if reporting:
        raise Refusal(f"{run} stands in the results of {', '.join(reporting)}, so it cannot be deleted.")
    run.delete()
    if run.saved:
        shutil.rmtree(run.folder, ignore_errors=True)


def make_method(
    name: str, options: Mapping[str, Any], language: str, report: Report, revisions: Mapping[str, str] | None = None
) -> Method:
    """A model among `revisions` is used in that revision or not at all."""
    cls = method_class(name)
    context = Context(language, settings.MODELS, settings.CACHE, report, revisions=dict(revisions or {}))
    return cls(build(cls.options_class, options), context)


def test_texts(pool: Pool) -> list[Text]:
    """The test split, and the bodies that studies took from it before they were edited or removed."""
    taken = pool.snapshots.filter(split="test", binding=True).order_by("id").values("key", "source", "story", "body")
    texts = [*(Text(**row) for row in taken), *pool.articles.usable().filter(split="test").texts()]
    return sorted({(text.key, text.body): text for text in texts}.values(), key=lambda text: text.key)


def store_run(
    progress: Progress,
    name: str,
    origin: Origin,
    detector: Method,
    scores: Iterable[Scored],
    notes: list[str],
    saved: str = "",
) -> str:
    pool = progress.job.pool
    context = detector.context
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

    unaltered = [row for row in rows if not row.variant]
    if abstained := [row for row in unaltered if row.abstained]:
        notes.append(f"It abstained on {len(abstained):,} texts, which count as 0.5.")
    notes += context.notes + _notes_on_shared_models(pool, context)

    with progress.saving():
        # A worker that died between this commit and the job's end must not leave a second run.
        if not (run := Run.objects.filter(job=progress.job).first()):
            run = Run.add(
                pool,
                name,
                method=origin.method,
                trained_on=origin.trained_on,
                stored_recipe=origin.stored_recipe,
                model_names=origin.model_names,
                options=dataclasses.asdict(detector.options),
                language=context.language,
                revisions=context.revisions,
                curves=context.curves,
                notes=notes,
                saved=saved,
                job=progress.job,
            )
            for row in rows:
                row.run = run
            Score.objects.bulk_create(rows, batch_size=1000)
    return " ".join([f"{run} scored {len(unaltered):,} articles.", *notes])


def _notes_on_shared_models(pool: Pool, context: Context) -> list[str]:
    """Of an imported article, only the source's name hints at its model."""
    notes = []
    writers = set(pool.articles.usable().values_list("source", "generator__model").distinct())
    for model in context.revisions:
        for source, writer in sorted(writers, key=str):
            if writer == model:
                notes.append(f"{model} also wrote the articles of {source}, which makes them easier for it.")
            elif writer is None and model.rpartition("/")[2].casefold() == source.casefold():
                notes.append(f"If {model} also wrote the articles of {source}, that makes them easier for it.")
    return notes
