import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def locked_versions():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    return {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}


def test_the_lock_has_a_version_in_every_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    locked = locked_versions()

    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            assert locked[canonicalize_name(requirement.name)] in requirement.specifier, "Run: make lock UPGRADE="


def test_the_lock_suits_any_machine():
    locked = locked_versions()

    assert not [name for name in locked if name.startswith(("cuda-", "nvidia-", "triton"))]
    assert not [version for version in locked.values() if "+" in version or not version]
