"""The R script that fits the mixed model again from the exported answers."""

import json

from django.template.loader import render_to_string

from experiments.trials.interface import TrialType
from results.statistics.formula import Formula


def r_script(formula: Formula, trial_type: TrialType) -> str:
    context = {
        "factors": [(_r_string(term.name), ", ".join(map(_r_string, term.levels))) for term in formula.terms],
        "formula": formula.written(_r_name),
        "slopes": formula.slopes,
        # As text, which no locale reformats.
        "freedom": None if formula.degrees_of_freedom is None else str(formula.degrees_of_freedom),
        "subject": trial_type.subject_in_r,
    }
    return render_to_string("results/refit.R", context)


def _r_string(value: object) -> str:
    """JSON's escapes are R's too, so no name or level can end the string early."""
    return json.dumps(str(value), ensure_ascii=False)


def _r_name(name: str) -> str:
    escaped = _r_string(name)[1:-1].replace("`", r"\`")
    return f"`{escaped}`"
