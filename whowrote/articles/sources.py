"""What a value in a file says about who wrote a text."""

import difflib
import functools
import re
import unicodedata

from whowrote.articles.text.recipe import HUMAN
from whowrote.tables.numbers import read_small_number
from whowrote.tables.reader import plain

MACHINE = "machine"
HUMAN_NAMES = {HUMAN, "h", "humans", "human_written", "real"}
MACHINE_NAMES = {MACHINE, "m"}
ANY_MACHINE = re.compile(r"(machine|ai|llm|bot|model|computer|fake|synthetic|generated)(_(generated|written))?")
MODEL = re.compile(
    r"gpt(?!_?zero)|llama|davinci|openai|anthropic|deepseek|qwen|mi[sx]tral|chatglm|bloomz|stablelm"
    r"|(?<![a-z])(claude|gemini|gemma|grok|cohere|vicuna|alpaca|dolly|olmo|pythia|flan|t5|mpt|xlnet|grover)(?![a-z])"
    r"|(?<![a-z])(phi|palm|opt|falcon|bloom|glm|yi)_?\d|^(o\d|bard|palm|falcon|bloom)$|\d+b(?![a-z\d])"
)
"""Only ever spares a question: a name that is not here is asked about where it could be an outlet's."""
CODE = re.compile(r"-?\d+|true|false|yes|no|y|n")


@functools.lru_cache(maxsize=1000)
def source_name(value: str) -> str:
    name = plain(label(value).strip(".!?"))
    return HUMAN if name in HUMAN_NAMES else MACHINE if name in MACHINE_NAMES else str(value).strip()


@functools.lru_cache(maxsize=1000)
def label(value: str) -> str:
    """A source value without regard to how it is typed, so that 1, 1.0 and 1,0 are one label."""
    try:
        return f"{read_small_number(value):g}"
    except ValueError:
        return unicodedata.normalize("NFKC", value).strip().casefold()


def is_code(value: str) -> bool:
    return bool(CODE.fullmatch(label(value)))


def is_unclear(value: str) -> bool:
    """A code, or a slip of the pen for “human”, which must not pass for a generator's name."""
    key = label(value)
    nearly_human = source_name(key) != HUMAN and (
        key.startswith(HUMAN) or difflib.get_close_matches(key, [HUMAN], cutoff=0.75)
    )
    return is_code(value) or bool(nearly_human)


def names_a_model(value: str) -> bool:
    return bool(MODEL.search(plain(label(value[:200]))))


def means_a_machine(value: str) -> bool:
    return names_a_model(value) or bool(ANY_MACHINE.fullmatch(plain(source_name(label(value)))))
