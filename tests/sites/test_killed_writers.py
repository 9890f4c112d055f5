"""A command that is killed while it writes a file leaves no part of it behind."""

import os
import signal
import subprocess
import sys

import pytest

from tests.making import article_rows
from tests.sites.running import Site

pytestmark = pytest.mark.same_everywhere

# Sends itself the signal when all is written, and the file is about to get its name.
KILLED_COMMAND = """
import os, sys
from whowrote.cli import main

sent = int(sys.argv.pop(1))

def kill(event, arguments):
    if event in ("os.link", "os.rename") and "kept" in str(arguments[1]):
        os.kill(os.getpid(), sent)

sys.addaudithook(kill)
main()
"""
KILLED_UPGRADE = """
import os, sqlite3, sys
from whowrote.cli import main

sent, connect = int(sys.argv.pop(1)), sqlite3.connect

class Killed(sqlite3.Connection):
    def backup(self, target):
        super().backup(target)
        os.kill(os.getpid(), sent)

sqlite3.dbapi2.connect = lambda *arguments, **options: connect(*arguments, **options, factory=Killed)
main()
"""
SIGNALS = [signal.SIGKILL, signal.SIGTERM]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), DATABASE_URL="", REDIS_URL="") as running:
        running.load(article_rows(8))
        running.run("create_study", "study", "--pool", "pool", "--trials", 4, "--open")
        yield running


def run_killed(site, script, sent, *arguments):
    command = [sys.executable, "-c", script, str(sent.value), *map(str, arguments)]
    done = subprocess.run(command, env=site.environment, cwd=site.folder, capture_output=True, text=True)
    assert done.returncode == -sent, done.stderr


@pytest.mark.parametrize("sent", SIGNALS)
@pytest.mark.parametrize("words", ["backup", "report study", "export study --full --output"])
def test_a_killed_command_leaves_only_the_earlier_file(site, tmp_path, words, sent):
    target = tmp_path / "kept.zip"
    target.write_text("earlier")
    run_killed(site, KILLED_COMMAND, sent, *words.split(), target)
    assert (os.listdir(tmp_path), target.read_text()) == (["kept.zip"], "earlier")


@pytest.mark.parametrize("sent", SIGNALS)
def test_an_upgrade_that_is_killed_while_it_copies_leaves_no_copy(site, sent):
    run_killed(site, KILLED_UPGRADE, sent, "migrate", "sessions", "zero")
    assert os.listdir(site.folder / "data/backups") == []
