"""A design as a YAML file. It names no study and no pool, so it can be used with any."""

from typing import Any

import yaml

from experiments.design.value import Design
from whowrote.errors import Refusal
from whowrote.options import as_plain
from whowrote.tables.reader import File

MAX_BYTES = 20 * 2**20


class Dumper(yaml.SafeDumper):
    """Writes a text of several lines as it reads."""

    def represent_str(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


Dumper.add_representer(str, Dumper.represent_str)


def design_yaml(design: Design) -> str:
    return yaml.dump(as_plain(design), Dumper=Dumper, allow_unicode=True, sort_keys=False, width=100)


def read_design_file(file: File) -> dict[str, Any]:
    """What the file sets, still unchecked."""
    if len(file.data) > MAX_BYTES:
        raise Refusal(f"A design file can have {MAX_BYTES // 2**20} MB.")
    try:
        plain = yaml.safe_load(file.data)
    except (yaml.YAMLError, RecursionError) as error:
        raise Refusal(f"{file.name} is not valid YAML: {error}") from error
    if not isinstance(plain, dict):
        raise Refusal(f"{file.name} is not a design. export_design writes one to start from.")
    return plain
