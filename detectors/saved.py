"""Using a saved detector on other texts, with the language, recipe and models that it was fitted with."""

from collections.abc import Sequence
from dataclasses import replace

from detectors import training_files
from detectors.methods import method_class
from detectors.methods.interface import Method
from detectors.models import Run
from detectors.runs import Origin, Report, make_method, store_run, test_texts
from detectors.scoring import Scored, can_judge, predict, training_of
from whowrote.articles.models import Pool
from whowrote.articles.text import overlap
from whowrote.articles.text.bodies import clean, prepare_one
from whowrote.articles.text.recipe import HUMAN, Text
from whowrote.articles.text.sentences import count_words
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import create_job
from whowrote.jobs.running import Progress


def start_application(run: Run, pool: Pool) -> Job:
    _require_saved(run)
    if pool == run.pool:
        raise Refusal(f"{run} has scored {pool} already. Choose another pool, or run it anew.")
    title = f"Score {pool} with {run} from {run.pool}"
    return create_job("apply", title, pool, needs_model=method_class(run.method).needs_model, run_id=run.pk)


def run_application(progress: Progress, run_id: int) -> str:
    """A pool's bodies are scored as they stand, since those are what its participants judge."""
    run = _saved_run(run_id)
    pool = progress.job.pool
    texts = test_texts(pool)
    fresh = unseen_by(run, texts)
    if not fresh:
        raise Refusal(f"{pool} has no test articles that {run} was not fitted on.")
    detector, scores = score_with(run, fresh, progress.report)

    notes = [f"Fitted on {run.pool}."]
    if len(fresh) < len(texts):
        notes.append(f"{len(texts) - len(fresh):,} articles are unscored because it was fitted on their story.")
    if pool.recipe != run.recipe:
        notes.append(
            f"Its training texts went through another recipe than that of {pool}, whose articles are scored as "
            "participants see them. For a fair test, prepare both pools alike."
        )
    if pool.language != run.language:
        notes.append(f"It was fitted on texts in “{run.language}”, and these are in “{pool.language}”.")

    name = f"{run.name} from {run.pool}"[:150]
    origin = Origin(run.method, run.trained_on, run.stored_recipe, run.model_names)
    return store_run(progress, name, origin, detector, scores, notes)


def start_judging(run: Run, text: str) -> Job:
    _require_saved(run)
    needs_model = method_class(run.method).needs_model
    return create_job("judge", f"Score a text with {run}", run.pool, needs_model=needs_model, run_id=run.pk, text=text)


def run_judging(progress: Progress, run_id: int, text: str) -> str:
    run = _saved_run(run_id)
    pasted = prepare_for(run, Text(original=text.replace("\r\n", "\n").strip()))
    if not unseen_by(run, [pasted]):
        return f"{run} was fitted on this text, so its score would say nothing. Its own pool's results have a fair one."
    _, (scored,) = score_with(run, [pasted], progress.report)
    if scored.p_machine is None:
        return f"{run} abstains: it cannot judge this text."

    if scored.p_machine == 0.5:
        return f"{run} is undecided: p_machine is 0.5."
    machine = scored.p_machine > 0.5
    sentences = [f"{run} says {'machine' if machine else 'human'}: p_machine is {scored.p_machine:.3f}."]
    # The verdict is at equal odds and the author is not, so a close call can have them differ.
    if machine and scored.author not in ("", HUMAN):
        sentences.append(f"The likeliest author is {scored.author}.")
    return " ".join([*sentences, *_preparation_remarks(run, pasted)])


def prepare_for(run: Run, text: Text) -> Text:
    """A text from outside any pool, with the body that the recipe of the detector's training texts gives it."""
    recipe = run.recipe
    _, rest = clean(text, recipe, run.language)
    if not rest:
        # It is no longer than the opening that the recipe removes.
        recipe = replace(recipe, opening_words=0)
    return prepare_one(text, recipe, run.language)


def is_outside_range(run: Run, text: Text) -> bool:
    words = count_words(text.body)
    return words < run.recipe.min_words or 0 < run.recipe.max_words < words


def _steps_taken(run: Run, text: Text) -> list[str]:
    _, whole = clean(text, replace(run.recipe, opening_words=0), run.language)
    opening, rest = clean(text, run.recipe, run.language)
    steps = []
    if whole != text.original:
        steps.append("tidied")
    if opening and rest and not run.recipe.marks_opening:
        steps.append(f"its opening of {count_words(opening):,} words removed")
    unfixed = prepare_one(text, replace(run.recipe, fixes=()), run.language).body
    if count_words(unfixed) < count_words(rest or whole):
        steps.append("cut at a sentence end")
    if run.recipe.lower_case:
        steps.append("put in small letters")
    if run.recipe.fixes:
        steps.append(f"the audit's fixes {', '.join(run.recipe.fixes)}")
    return steps


def _preparation_remarks(run: Run, text: Text) -> list[str]:
    recipe = run.recipe
    judged = count_words(text.body)
    remarks = []
    if text.body != text.original:
        remarks.append(
            f"The text went through the recipe of its training texts ({', '.join(_steps_taken(run, text))}): "
            f"{count_words(text.original):,} words were given and {judged:,} judged."
        )
    if is_outside_range(run, text):
        usual = f"{recipe.min_words} to {recipe.max_words}" if recipe.max_words else f"at least {recipe.min_words}"
        remarks.append(
            f"It was fitted on texts of {usual} words and this one has {judged:,}, so trust the verdict less."
        )
    return remarks


def unseen_by(run: Run, texts: Sequence[Text]) -> list[Text]:
    """Ids mean nothing outside the run's pool, so a story that it was fitted on is known by its text."""
    _require_saved(run)
    training, _ = training_files.load_texts(run.folder)
    known = overlap.overlapping((text.body for text in texts), [text.body for text in training])
    seen = {text.story for text, overlaps in zip(texts, known, strict=True) if overlaps}
    return [text for text in texts if text.story not in seen]


def score_with(run: Run, texts: Sequence[Text], report: Report) -> tuple[Method, list[Scored]]:
    """A saved detector is its options and training texts, plus whatever is slow or impossible to repeat."""
    detector = make_method(run.method, run.options | run.model_names, run.language, report, run.revisions)
    scores = [Scored(text, "", None) for text in texts if not can_judge(text.body)]
    if judged := [text for text in texts if can_judge(text.body)]:
        training, groups = training_files.load_texts(run.folder)
        if detector.repeatable:
            measured = detector.measure([text.body for text in (*training, *judged)])
            known, new = measured[: len(training)], measured[len(training) :]
        else:
            known = training_files.kept_measurements(run.folder, detector, training)
            new = detector.measure([text.body for text in judged])
        scores += predict(detector.fit(training_of(training, known, groups, run.folder)), judged, new)
    return detector, scores


def _saved_run(run_id: int) -> Run:
    if run := Run.objects.filter(pk=run_id).first():
        return run
    raise Refusal("The detector has been deleted.")


def _require_saved(run: Run) -> None:
    if not run.saved:
        raise Refusal(f"{run} holds scores only. A detector that was fitted on this pool can score other texts.")
