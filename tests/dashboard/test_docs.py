import re
import shlex
from pathlib import Path

import pytest
from django.core.management import get_commands

from tests.making import article_rows, as_csv, command

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = (ROOT / "docs/commands.md").read_text()


@pytest.mark.django_db(transaction=True)
def test_the_commands_in_the_docs_run_a_whole_study(tmp_path, monkeypatch, endpoint):
    monkeypatch.chdir(tmp_path)
    Path("articles.csv").write_bytes(as_csv([{"text": row["body"]} for row in article_rows(20, (), words=180)]))
    for line in re.search(r"```console\n(.*?)\n```", COMMANDS, re.DOTALL)[1].splitlines():
        words, _, target = line.replace("$MODEL", "mock").replace("$BASE_URL", endpoint.url).partition(" > ")
        Path(target or "output.txt").write_text(command(*shlex.split(words)[1:]), newline="")
    assert len(Path("answers.csv").read_text().splitlines()) > 28 * 4
    assert "This is a rehearsal" in Path("report.html").read_text()


def test_every_command_is_documented_and_every_documented_one_exists():
    apps = ("whowrote", "generation", "detectors", "experiments", "results", "dashboard")
    ours = {name for name, app in get_commands().items() if app.startswith(apps)} - {"createsuperuser"}
    assert [name for name in ours if f"`{name}`" not in COMMANDS] == []
    named = {name for page in PAGES for name in re.findall(r"(?:`|^    |/)whowrote ([a-z_]+)", page.read_text(), re.M)}
    assert named <= get_commands().keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in (page.parent / target).read_text().lower()
