"""The plan that results follow: the study's own, with whatever the user gives in its place."""

import argparse
import dataclasses
from collections.abc import Mapping
from typing import Any

from experiments.design.value import AnalysisPlan
from experiments.design.versions import design_of
from experiments.models import Study
from whowrote.options import build, describe
from whowrote.options.arguments import add_option


def plan_for(study: Study, given: Mapping[str, Any]) -> AnalysisPlan:
    """None and "" choose nothing. An empty list of terms is a choice: that of the usual ones."""
    chosen = {name: value for name, value in given.items() if value not in (None, "")}
    return build(AnalysisPlan, dataclasses.asdict(design_of(study).analysis) | chosen)


def add_plan_options(parser: argparse.ArgumentParser) -> None:
    for option in describe(AnalysisPlan):
        help_text = f"{option.help} Default: as the study's design has it."
        add_option(parser, dataclasses.replace(option, default=None, help=help_text))
