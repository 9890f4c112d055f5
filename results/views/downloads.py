"""Parts of the results as files."""

import tempfile

from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase

from results.analysis import Analysis, PoolAnalysis
from results.report.package import write_package
from whowrote.web import figures
from whowrote.web.pages import csv_download, download


def figure_or_table(analysis: Analysis | PoolAnalysis, name: str, kind: str, *, filename: str) -> HttpResponseBase:
    simulated = analysis.evidence.is_simulated
    for section in analysis.sections_quick_first():
        if section.name == name and section.drawing and kind in figures.CONTENT_TYPES:
            response = HttpResponse(figures.render(section.drawing, kind), content_type=figures.CONTENT_TYPES[kind])
            response["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
            return response

        for table in section.tables:
            if table.name == name and kind == "csv":
                return csv_download(filename, table.csv_rows(simulated=simulated))
            if table.name == name and kind == "tex":
                latex = table.latex(simulated=simulated)
                return download(f"{filename}.tex", "application/x-tex; charset=utf-8", [latex])
    raise Http404


def package_download(analysis: Analysis, *, with_texts: bool) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_package(analysis, file, with_texts=with_texts)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{analysis.evidence.study}-replication.zip")
