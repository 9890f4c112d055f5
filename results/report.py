"""The one-file HTML report, and the replication package."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from django.conf import settings
from django.template.loader import render_to_string

from detectors.models import Score
from experiments.answers import columns
from experiments.answers.export import response_rows
from results.analysis import Analysis
from results.display import prose
from results.display.sections import study_sections
from whowrote.tables.writer import csv_chunks
from whowrote.web.figures import data_uri

MEANINGS = {
    "participant": "A random pseudonym, unrelated to the order of arrival.",
    "condition": "The participant's condition.",
    "status": "finished, excluded or unfinished.",
    "position": "The trial's place among the participant's test trials. Empty where the order is not known.",
    "answer": "Who the participant said wrote the article: human or machine.",
    "story": "Shared by a human article and its machine versions.",
    "source": "Who wrote the article: human, or the generator.",
    "generator": "The generator of the trial's machine text, if it has one.",
    "correct": "1 if the answer was right.",
    "page_ms": "Milliseconds on the page, by the browser. Empty without JavaScript.",
    "server_ms": "Milliseconds since the previous step, by the server.",
    "copied": "1 if text was copied on this page, and 0 if not. Empty where not measured.",
    "left_tab": "1 if the participant left the tab or window on this page, and 0 if not. Empty where not measured.",
    "translated": "1 if the browser translated this page, and 0 if not. Empty where not measured.",
    "device": "phone, tablet or desktop.",
    "flags": "What the participant was flagged for.",
    columns.SHARE: "The design's share of machine articles, in percent.",
    columns.POINTS: "The number of points on the confidence scale.",
    columns.MARK: "These answers are made up, in a rehearsal.",
}


def report_html(analysis: Analysis) -> str:
    results = analysis.summary
    sections = study_sections(results, analysis.mixed_model)
    context = {
        "study": analysis.study,
        "results": results,
        "headline": prose.headline(results),
        "methods": prose.methods(analysis),
        "sections": [(section, data_uri(section.drawing) if section.drawing else "") for section in sections],
        "style": (settings.ASSETS / "static/whowrote/results.css").read_text(),
    }
    return render_to_string("results/report.html", context)


def write_package(analysis: Analysis, target: IO[bytes], *, articles: bool) -> None:
    """Anonymised. The texts are left out unless asked for, since they may be under copyright."""
    study, simulated = analysis.study, analysis.summary["simulated"]
    header = next(response_rows(study))
    analysed = {person.pk for person in analysis.people.values()}
    tables: dict[str, Iterable[Sequence[object]]] = {
        "answers.csv": response_rows(study, analysis.view.include, among=analysed),
        "scores.csv": _scores(analysis),
        "codebook.csv": _codebook(analysis, header),
        "articles.csv": _articles(analysis, articles),
    }
    texts = {
        "design.json": study.latest_version().document,
        "results.json": json.dumps(analysis.as_json(), indent=1),
        "refit.R": _r_script(analysis),
        "README.txt": render_to_string(
            "results/package_readme.txt",
            {
                "study": study,
                "simulated": simulated,
                "articles": articles,
                "people": prose.INCLUDED[analysis.view.include],
            },
        ),
    }
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as package:
        for name, rows in tables.items():
            with io.TextIOWrapper(package.open(name, "w"), "utf-8", newline="") as stream:
                stream.writelines(csv_chunks(rows))
        for name, text in texts.items():
            package.writestr(name, text)


def _scores(analysis: Analysis) -> Iterator[Sequence[object]]:
    shown = set(analysis.snapshots().values_list("key", "digest"))
    scores = Score.objects.filter(run__pool=analysis.study.pool, variant="").order_by("run", "article")
    yield ["article", "detector", "p_machine"]
    for key, digest, name, chance in scores.values_list("article", "digest", "run__name", "p_machine").iterator():
        if (key, digest) in shown:
            yield key, name, chance


def _articles(analysis: Analysis, texts: bool) -> Iterator[Sequence[object]]:
    fields = ["source", "story", *(["headline", "subheading", "body"] if texts else [])]
    yield ["id", *fields, "body_sha256"]
    yield from analysis.snapshots().order_by("key").values_list("key", *fields, "digest").iterator()


def _codebook(analysis: Analysis, header: Sequence[object]) -> Iterator[Sequence[object]]:
    questions = {question.name: question for question in analysis.design.questions}
    meanings = MEANINGS | dict(analysis.design.trial_type.article_columns)
    yield ["column", "meaning", "values"]
    for name in map(str, header):
        if question := questions.get(name):
            values = "; ".join(f"{value} = {label}" for value, label in question.choices) or (
                "bands" if name == "age" else "a number"
            )
            masked = question.identifying and question.page == "background"
            yield name, question.label, values + "; masked = shared by fewer than five people" * masked
        else:
            yield name, meanings[name], ""


def _r_script(analysis: Analysis) -> str:
    formula = analysis.model.formula
    context = {
        "factors": [(_r_string(term.name), ", ".join(map(_r_string, term.levels))) for term in formula.terms],
        "formula": formula.written(_r_name),
        "slopes": formula.slopes,
        # As text, which no locale reformats.
        "freedom": None if formula.degrees_of_freedom is None else str(formula.degrees_of_freedom),
        "subject": analysis.design.trial_type.subject_in_r,
    }
    return render_to_string("results/refit.R", context)


def _r_string(value: object) -> str:
    """JSON's escapes are R's too, so no name or level can end the string early."""
    return json.dumps(str(value), ensure_ascii=False)


def _r_name(name: str) -> str:
    escaped = _r_string(name)[1:-1].replace("`", r"\`")
    return f"`{escaped}`"
