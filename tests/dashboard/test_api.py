import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.making import article_rows, as_csv

DOCS = Path(__file__).parents[2] / "docs"


def test_the_script_in_the_docs_runs_a_whole_study(site, endpoint):
    site.serve()
    site.api("GET", "pools")
    (site.folder / "articles.csv").write_bytes(as_csv(article_rows(16, (), words=160)))
    (site.folder / "study.py").write_text(
        re.search(r"```python\n(.*?)```", (DOCS / "api.md").read_text(), re.DOTALL)[1]
    )
    given = {"SITE": site.url, "TOKEN": site.token, "BASE_URL": endpoint.url, "MODEL": "mock"}
    printed = subprocess.check_output(
        [sys.executable, "study.py"], cwd=site.folder, env=site.environment | given, text=True
    )
    assert f"{site.url}/s/first/" in printed
    assert re.search(r"humans 0\.\d+\nmajority .*\ntfidf 1\.0", printed)
    assert (site.folder / "answers.csv").read_text("utf-8-sig").startswith("participant,")


@pytest.mark.same_everywhere
def test_schemathesis_finds_no_server_error(site):
    """No worker runs, so none of the jobs that it queues, with their made-up addresses and models, is ever started."""
    site.load(article_rows(8))
    site.run("create_study", "study", "--pool", "pool", "--trials", 4, "--open")
    site.run("detect", "pool", "bow")
    site.serve("--no-worker")
    site.api("GET", "pools")
    (site.folder / "schemathesis.toml").write_text('[parameters]\n"path.id" = 1\n')
    options = [
        "--checks=not_a_server_error",
        "--phases=fuzzing",
        "--max-examples=12",
        "--seed=1",
        "--generation-database=none",
    ]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/schema/", *options]
    done = subprocess.run(
        [*command, f"--header=Authorization: Token {site.token}"],
        cwd=site.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-4000:] + site.log.read_text()[-4000:]
    assert re.search(r"Tested: [3-9]\d", done.stdout)
