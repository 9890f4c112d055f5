"""The replication package."""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO

from django.template.loader import render_to_string

from detectors.models import Score
from experiments.answers.export import response_rows
from experiments.design.items import shown_snapshots
from experiments.models import Study
from results.analysis import Analysis
from results.analysis.mixed_model import MixedModel
from results.evidence.study import StudyEvidence
from results.report.codebook import codebook_rows
from results.report.methods import INCLUDED
from results.report.r_script import r_script
from whowrote.tables.writer import csv_chunks


def write_package(analysis: Analysis, target: IO[bytes], *, with_texts: bool) -> None:
    """Anonymised. The texts are left out unless asked for, since they may be under copyright."""
    evidence = analysis.evidence
    study = evidence.study
    analysed = {person.pk for person in evidence.people.values()}
    tables = {
        "answers.csv": response_rows(study, evidence.plan.include, among=analysed),
        "scores.csv": _scores(study),
        "codebook.csv": codebook_rows(evidence.design, header=next(response_rows(study))),
        "articles.csv": _articles(study, with_texts),
    }
    documents = {
        "design.json": study.latest_version().document,
        "results.json": json.dumps(analysis.as_json(), indent=1),
        "refit.R": r_script(analysis.findings(MixedModel).formula, evidence.design.trial_type),
        "README.txt": _readme(evidence, with_texts),
    }

    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as package:
        for name, rows in tables.items():
            with io.TextIOWrapper(package.open(name, "w"), "utf-8", newline="") as stream:
                stream.writelines(csv_chunks(rows))
        for name, text in documents.items():
            package.writestr(name, text)


def _scores(study: Study) -> Iterator[Sequence[object]]:
    shown = set(shown_snapshots(study).values_list("key", "digest"))
    scores = Score.objects.filter(run__pool=study.pool, variant="").order_by("run", "article")

    yield ["article", "detector", "p_machine"]
    for key, digest, name, p_machine in scores.values_list("article", "digest", "run__name", "p_machine").iterator():
        if (key, digest) in shown:
            yield key, name, p_machine


def _articles(study: Study, with_texts: bool) -> Iterator[Sequence[object]]:
    fields = ["source", "story"]
    if with_texts:
        fields += ["headline", "subheading", "body"]

    yield ["id", *fields, "body_sha256"]
    yield from shown_snapshots(study).order_by("key").values_list("key", *fields, "digest").iterator()


def _readme(evidence: StudyEvidence, with_texts: bool) -> str:
    context = {
        "study": evidence.study,
        "simulated": evidence.is_simulated,
        "articles": with_texts,
        "people": INCLUDED[evidence.plan.include],
    }
    return render_to_string("results/package_readme.txt", context)
