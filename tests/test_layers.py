"""References that point up or sideways and that import-linter cannot see: dotted paths and reverse relations."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from django.apps import apps

ROOT = Path(__file__).parents[1]
CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
LAYERS = [layer.split(" | ") for layer in next(each for each in CONTRACTS if each["type"] == "layers")["layers"]]
PACKAGES = [package for layer in LAYERS for package in layer]

PUTS_THE_SITE_TOGETHER = ROOT / "whowrote/settings.py"


def out_of_reach(package):
    """The packages above this one and beside it."""
    found = set()
    for layer in LAYERS:
        found |= set(layer)
        if package in layer:
            return found - {package}
    raise KeyError(package)


def reverse_relations(packages):
    """The names under which rows of these packages hang on other packages' models, such as a pool's studies."""
    names = set()
    for model in apps.get_models():
        for relation in model._meta.related_objects:
            owner = relation.related_model.__module__.partition(".")[0]
            if owner in packages and not model.__module__.startswith(owner):
                names |= {relation.get_accessor_name(), relation.name}
    return names


def references_in_code(source, packages):
    dotted_path = re.compile(rf"({'|'.join(packages)})(\.\w+)+")
    relations = reverse_relations(packages)
    nodes = list(ast.walk(ast.parse(source)))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = {call.func for call in calls}

    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            is_file_name = node.value.endswith((".html", ".json", ".csv"))
            if (dotted_path.fullmatch(node.value) and not is_file_name) or is_lookup(node.value, relations):
                yield node.value
        # A dictionary's items() is no relation.
        elif isinstance(node, ast.Attribute) and node.attr in relations and node not in called:
            yield node.attr

    for call in calls:
        if re.search(r"\b(filter|exclude|get|Q|Count|prefetch_related|select_related)$", ast.unparse(call.func)):
            for keyword in call.keywords:
                if set((keyword.arg or "").split("__")) & relations:
                    yield keyword.arg


def is_lookup(text, relations):
    return "__" in text and bool(set(text.split("__")) & relations)


def templates_of(source):
    """Those that the code names, and all that they extend or include."""
    for name in re.findall(r"[\"']([\w/]+\.html)[\"']", source):
        path = ROOT / "templates" / name
        if path.is_file():
            yield path
            yield from templates_of(path.read_text())


def references_in_template(source, packages):
    used = re.findall(r"\b(?:pool|job|article|snapshot)\.(\w+)", source)
    return sorted(set(used) & reverse_relations(packages))


@pytest.mark.parametrize("package", PACKAGES[1:])
def test_no_package_names_one_above_or_beside_it(package):
    packages, found = out_of_reach(package), set()
    for path in (ROOT / package).rglob("*.py"):
        if path == PUTS_THE_SITE_TOGETHER or "migrations" in path.parts:
            continue
        source = path.read_text()
        found |= {f"{path.relative_to(ROOT)}: {name}" for name in references_in_code(source, packages)}
        for template in templates_of(source):
            found |= {f"{template.name}: {name}" for name in references_in_template(template.read_text(), packages)}
    assert found == set()


@pytest.mark.parametrize(
    ("package", "code", "reference"),
    [
        ("whowrote", "KINDS = {'tune': 'generation.tuning.run_tuning'}", "generation.tuning.run_tuning"),
        ("whowrote", "VIEW = 'experiments.view_results'", "experiments.view_results"),
        ("whowrote", "pool.detector_runs.all()", "detector_runs"),
        ("detectors", "run.pool.studies.filter(parent=None)", "studies"),
        ("generation", "Pool.objects.filter(studies=None)", "studies"),
        ("generation", "articles.values('pool__studies__slug')", "pool__studies__slug"),
    ],
)
def test_each_kind_of_reference_is_found(package, code, reference):
    assert list(references_in_code(code, out_of_reach(package))) == [reference]


def test_a_reverse_relation_is_found_in_a_template():
    template = "{% if pool.detector_runs.exists %}{{ pool.articles.count }}{% endif %}"
    assert references_in_template(template, out_of_reach("whowrote")) == ["detector_runs"]
