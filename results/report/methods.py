"""The methods paragraphs, written from the evidence and the frozen design."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from typing import Any

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from detectors.models import IMPORTED, Run
from experiments.design.items import shown_snapshots
from results.analysis import Analysis
from results.evidence.study import StudyEvidence
from results.report.procedure import listed, procedure
from whowrote.articles.languages import language_name
from whowrote.articles.models import Generator, Snapshot
from whowrote.articles.text.recipe import HUMAN, Way
from whowrote.endpoints.dialects import SAMPLING, applied_to, asked_of, describe_departures, describe_setting

WAYS = {
    Way.HEADLINE: "from their headlines",
    Way.OPENING: "from their human openings",
    Way.REWRITE: "from the human texts",
    Way.POLISH: "by polishing the human texts",
    Way.TASK: "from their tasks",
    Way.BOUNDARY: "by taking over from the human text at a random place",
}
INCLUDED = {
    "counted": "finishers who were not excluded",
    "finished": "all finishers",
    "everybody": "all runs, unfinished ones too",
}


def methods(analysis: Analysis) -> list[str]:
    evidence = analysis.evidence
    sentences = [
        *_articles(evidence),
        *_participants(evidence),
        *_decisions(evidence),
        *(_detector(detector.run) for detector in evidence.detectors),
    ]
    return [" ".join(sentences), _statistics(evidence)]


def _articles(evidence: StudyEvidence) -> Iterator[str]:
    items = [evidence.subjects.items[item] for item in evidence.items_judged_by(evidence.humans)]
    texts = {text for item in items for text in item.texts}
    by_machines = {text.key for text in texts if text.is_machine}
    yield (
        f"The results are on {len(texts) - len(by_machines):,} human and {len(by_machines):,} machine articles in "
        f"{language_name(evidence.design.articles_language)}."
    )
    snapshots = shown_snapshots(evidence.study)
    yield from _authors(snapshots, by_machines)
    if snapshots.exclude(given=0).exists():
        yield "The texts began with a human opening, which was marked as given. Detectors read it too."


def _participants(evidence: StudyEvidence) -> Iterator[str]:
    participants = evidence.study.participants
    imported = participants.exclude(imported_as="").count()
    if imported:
        yield (
            f"The answers of {imported:,} participants were collected elsewhere and imported, so whowrote "
            "does not know their procedure."
        )
    if not imported or imported < participants.count():
        yield from procedure(evidence.study, evidence.design)


def _decisions(evidence: StudyEvidence) -> Iterator[str]:
    """What the researcher chose that a reader would not assume."""
    if overruled := evidence.design.overruled:
        yield (
            f"The audit found giveaways of form ({'; '.join(overruled.findings)}). The researcher "
            f"opened the study all the same: “{overruled.reason}”"
        )
    if detector := evidence.design.block.selected_against:
        yield f"The machine articles were selected from those that fooled the detector {detector}."

    rulings = Counter(evidence.study.participants.exclude(ruling="").values_list("ruling", flat=True))
    for ruling, number in sorted(rulings.items()):
        yield f"The researcher {ruling}d {number:,} participant{pluralize(number)} by an individual ruling."


def _detector(run: Run) -> str:
    if run.method == IMPORTED:
        return f"The detector {run.name} was scored elsewhere."
    models = f", with {listed(run.revisions)}" if run.revisions else ""
    return f"The detector {run.name} is whowrote's method {run.method}{models}."


def _statistics(evidence: StudyEvidence) -> str:
    study = evidence.study
    return (
        f"Results are on {INCLUDED[evidence.plan.include]}. Detectors were scored on exactly the texts that "
        "participants judged. A tied majority and a score of exactly 0.5 count as half right. Intervals are Wilson "
        "intervals at the effective sample size under two-way cluster-robust variance, by participant and by story. "
        f"The design was frozen on {study.opened_at:%Y-%m-%d}, with the SHA-256 hash {study.design_hash}."
    )


def _authors(snapshots: QuerySet[Snapshot], keys: Container[str]) -> Iterator[str]:
    """A sentence for each generator of the texts with these keys. One source may hold several."""
    rows = snapshots.exclude(source=HUMAN).order_by("source", "generator").values_list("key", "source", "generator")
    counts = Counter((source, generator) for key, source, generator in rows if key in keys)
    generators = Generator.objects.in_bulk([generator for _, generator in counts if generator])
    for (source, generator), number in counts.most_common():
        if generator:
            yield _written_here(generators[generator], source, number)
        elif source != "machine" or len(counts) > 1:
            yield f"{number:,} of them ({source}) {pluralize(number, 'was,were')} written elsewhere and imported."


def _written_here(generator: Generator, source: str, number: int) -> str:
    used = generator.settings
    applied = applied_to(used, generator.applied)
    stated = {name: applied.get(name) for name in SAMPLING} | {"max_tokens": used.get("max_tokens")}
    sampling = [describe_setting(name, value) for name, value in stated.items() if value is not None]
    departures = describe_departures(asked_of(used), applied)
    return (
        f"{generator.model} wrote {number:,} of them ({source}) {WAYS[used['prompt']]}{_prompting(used)}, with "
        f"{listed(sampling) or 'default sampling'}. {departures}"
    ).rstrip()


def _prompting(settings: Mapping[str, Any]) -> str:
    parts = []
    if template := settings.get("template"):
        parts.append(f"the prompt “{template}”")
    if system := settings.get("system"):
        parts.append(f"the system prompt “{system}”")
    if examples := settings.get("examples"):
        parts.append(f"{examples} human example{pluralize(examples)}")
    return f", given {listed(parts)}" if parts else ""
