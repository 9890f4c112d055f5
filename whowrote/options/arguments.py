"""Options on the command line."""

import argparse
from pathlib import Path
from typing import Any

from whowrote.options import ModelName, Option, merged


def add_options(parser: argparse.ArgumentParser, *options_classes: type) -> None:
    """One argument per option. An option that several classes share is added once."""
    for known in merged(*options_classes):
        add_option(parser, known)


def add_option(parser: argparse.ArgumentParser, known: Option, flag: str = "") -> None:
    shape: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
    if known.type is not bool:
        shape = {
            "action": "append" if known.many else "store",
            "type": _model_name if known.type is ModelName else known.type,
            "choices": list(known.choices) or None,
            "required": known.required,
        }
    sentences = [known.help or f"{known.words.capitalize()}."]
    if known.default not in (None, "", (), False):
        sentences.append(f"Default: {known.default}.")
    if known.many:
        sentences.append("Can be given several times.")
    flag = flag or "--" + known.name.replace("_", "-")
    parser.add_argument(flag, dest=known.name, help=" ".join(sentences).replace("%", "%%"), **shape)


def _model_name(name: str) -> str:
    return str(Path(name).resolve()) if (Path(name) / "config.json").is_file() else name
