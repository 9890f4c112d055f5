"""The one error that is meant for a researcher to read."""

import re
from collections.abc import Sequence

SHOWN_PROBLEMS = 20


class Refusal(Exception):
    """Something cannot be done. The message names the cause and how to mend it."""

    def for_a_page(self) -> str:
        return re.sub(r" \(on the command line: [^\n]*?\)(?=\.)", "", str(self))


def refuse_problems(problems: Sequence[str]) -> None:
    """Refuse a whole file if any of its rows has a problem."""
    if not problems:
        return
    lines = ["Nothing was imported.", *problems[:SHOWN_PROBLEMS]]
    if len(problems) > SHOWN_PROBLEMS:
        lines.append(f"There are {len(problems) - SHOWN_PROBLEMS:,} more problems.")
    raise Refusal("\n".join(lines))
