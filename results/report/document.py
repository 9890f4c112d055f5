"""The report: one HTML file that needs nothing else."""

from django.conf import settings
from django.template.loader import render_to_string

from results.analysis import Analysis
from results.report.headline import study_headline
from results.report.methods import methods
from whowrote.web.figures import data_uri


def report_html(analysis: Analysis) -> str:
    sections = analysis.sections()
    context = {
        "study": analysis.evidence.study,
        "simulated": analysis.evidence.is_simulated,
        "headline": study_headline(analysis),
        "methods": methods(analysis),
        "sections": [(section, data_uri(section.drawing) if section.drawing else "") for section in sections],
        "style": (settings.ASSETS / "static/whowrote/results.css").read_text(),
    }
    return render_to_string("results/report.html", context)
