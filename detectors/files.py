"""Scores in and out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db import transaction

from detectors.models import IMPORTED, Run, Score
from whowrote.articles.models import Pool
from whowrote.errors import refuse_problems
from whowrote.tables.numbers import read_small_number
from whowrote.tables.reader import File, read_table
from whowrote.tables.reading import AS_FOUND, Reading

COLUMNS = {"article": ["id", "article_id", "text_id"], "detector": [], "p_machine": []}


@transaction.atomic
def import_scores(pool: Pool, file: File, reading: Reading = AS_FOUND) -> str:
    """Each score is tied to its article's body as it stands now, or to the one that `body_sha256` names."""
    table = read_table(file, COLUMNS, reading=reading)
    columns = table.match(COLUMNS)
    table.require(columns, *COLUMNS)

    pool.lock()
    digests = dict(pool.articles.values_list("key", "digest"))
    frozen = set(pool.snapshots.filter(binding=True).values_list("key", "digest"))
    detectors: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    problems = []
    for number, cells in table.rows:
        article, detector, value = (cells[columns[name]] for name in COLUMNS)
        chance = _probability(value)
        digest = cells.get("body_sha256") or digests.get(article, "")
        body = (article, digest)
        if digests.get(article) != digest and body not in frozen:
            which = " with that text" if digest else ""
            problems.append(f"Row {number}: {pool} has no article “{article[:60]}”{which}.")
        elif not 0 < len(detector) <= 150:
            problems.append(f"Row {number}: the detector needs a name of at most 150 characters.")
        elif chance is None:
            problems.append(f"Row {number}: p_machine must be a number from 0 to 1, not “{value[:40]}”.")
        elif detectors[detector].setdefault(body, chance) != chance:
            problems.append(f"Row {number}: {detector} has another score for “{article}” further up.")
    refuse_problems(problems)

    sentences = [_add(pool, name, scores) for name, scores in detectors.items()]
    sentences.append(table.account([*columns.values(), "body_sha256"]))
    if "body_sha256" not in table.columns and frozen - digests.items():
        sentences.append(
            "Some texts have changed since a study took them, and these scores count for the present ones. For that "
            "study's texts, add the column body_sha256 from its replication package."
        )
    return " ".join(sentences)


def _probability(cell: str) -> float | None:
    try:
        chance = read_small_number(cell)
    except ValueError:
        return None
    return chance if 0 <= chance <= 1 else None


def _add(pool: Pool, name: str, scores: dict[tuple[str, str], float]) -> str:
    for run in pool.detector_runs.filter(name__startswith=name):
        if name in (run.name, run.options.get("name")) and scores.items() <= run.scores_by_body().items():
            return f"{run} has these scores already."
    run = Run.add(pool, name, method=IMPORTED, options={"name": name})
    rows = (Score(run=run, article=key, digest=digest, p_machine=p) for (key, digest), p in scores.items())
    Score.objects.bulk_create(rows, batch_size=1000)
    renamed = f", since the name {name} is taken" if run.name != name else ""
    return f"Added {len(scores):,} scores as {run}{renamed}."


def score_rows(pool: Pool) -> Iterator[Sequence[object]]:
    """The scores of the articles as they stand, which are the bodies that `export_articles` writes."""
    digests = dict(pool.articles.filter(left_out="").values_list("key", "digest"))
    scores = Score.objects.filter(run__pool=pool, variant="").order_by("run", "article")
    yield list(COLUMNS)
    for key, digest, detector, chance in scores.values_list("article", "digest", "run__name", "p_machine").iterator():
        if digests.get(key) == digest:
            yield key, detector, chance
