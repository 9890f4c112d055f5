from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from experiments.models import Study
from results.analysis import Analysis
from results.plans import add_plan_options, plan_for
from results.report.document import report_html
from results.report.package import write_package
from whowrote import command
from whowrote.errors import Refusal


class Command(command.Command):
    help = "Write a study's report to an .html file, or its replication package to a .zip file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("file", type=Path)
        parser.add_argument("--texts", action="store_true", help="Put the articles' texts in the package.")
        add_plan_options(parser)

    def handle(self, *, study: str, file: Path, texts: bool, **options: Any) -> str:
        if file.suffix not in (".html", ".zip"):
            raise Refusal("The file's name must end in .html for the report, or in .zip for the package.")

        found = Study.named(study)
        analysis = Analysis(found, plan_for(found, options), patient=True)
        with command.new_file(file) as stream:
            if file.suffix == ".zip":
                write_package(analysis, stream, with_texts=texts)
            else:
                stream.write(report_html(analysis).encode())
        return f"Wrote {file}."
