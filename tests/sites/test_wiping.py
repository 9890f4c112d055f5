"""What is erased is in no byte of the data folder, while a real server runs on it."""

import contextlib
import json
import shutil
import sqlite3
import time
from pathlib import Path

import pytest

from tests.making import article_rows
from tests.sites.running import Site, kill_tree
from tests.sites.services import wait_for
from tests.visitors import Visitor

pytestmark = pytest.mark.same_everywhere

RELEASED = Path(__file__).parents[1] / "formats" / "1" / "data.zip"
OPEN_STUDY = """
from tests.making import *
questions = [dict(name=page + "_words", page=page, kind="text", label="Why?") for page in ("background", "trial")]
make_study(Pool.named("pool"), questions=questions, judgments=20)
"""
LOSE_BACKGROUNDS = """
from whowrote.server.wiping import wipe_after_commit
Participant.objects.update(background={})
wipe_after_commit(wait_seconds=None)
"""


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path, DATABASE_URL="", REDIS_URL="", PYTHONPATH=str(Path(__file__).parents[2])) as running:
        yield running


def open_study(site):
    site.load(article_rows(8))
    site.run("shell", "-c", OPEN_STUDY)


def take_part(site, name):
    words = f"<{name} wrote this> " * 10
    return Visitor(f"/s/study/?PROLIFIC_PID=id-of-{name}", site.url).finish(background_words=words, trial_words=words)


def withdraw(visitor):
    """How many seconds it took."""
    start = time.monotonic()
    assert "have been erased" in visitor.post(visitor.path + "withdraw", {}).text
    return time.monotonic() - start


def holders(site, text):
    found = []
    for path in (site.folder / "data").rglob("*"):
        with contextlib.suppress(FileNotFoundError, IsADirectoryError):
            if text.encode() in path.read_bytes():
                found.append(path.name)
    return found


def assert_wiped(site, text):
    deadline = time.monotonic() + 15
    while holders(site, text) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert holders(site, text) == []


def database(path):
    return contextlib.closing(sqlite3.connect(path, isolation_level=None))


def leave_in_free_pages(path, text, times=2000):
    with database(path) as connection:
        connection.execute("PRAGMA secure_delete=OFF")
        connection.execute("CREATE TABLE dropped AS SELECT ? AS words", [text * times])
        connection.execute("DROP TABLE dropped")


def test_a_withdrawal_reaches_the_database_its_log_and_the_copies_from_upgrades(site):
    open_study(site)
    site.serve("--no-worker")
    ann, _ = take_part(site, "ann"), take_part(site, "bob")
    site.run("migrate", "sessions", "zero")
    site.run("results", "study")
    leave_in_free_pages(site.folder / "data/whowrote.sqlite3", "<ann wrote this>")
    copies = sorted((site.folder / "data/backups").glob("*.sqlite3"))
    assert {copy.name for copy in copies} < set(holders(site, "ann wrote"))

    assert withdraw(ann) < 5
    assert_wiped(site, "ann wrote")
    assert "bob wrote" in site.run("export", "study", "--full")
    wait_for(lambda: not any((site.folder / "data/wiping").iterdir()))

    # A copy is still a site that can be gone back to, on which she has withdrawn too.
    with Site(site.folder / "back", DATABASE_URL="", REDIS_URL="") as back:
        (back.folder / "data").mkdir()
        shutil.copy(copies[0], back.folder / "data/whowrote.sqlite3")
        assert back.run("export", "study", "--full") == site.run("export", "study", "--full")
    with database(copies[0]) as copy:
        assert copy.execute("SELECT sum(finished) FROM experiments_cell").fetchone() == (4,)
        people = copy.execute("SELECT state, withdrew_after_finishing FROM experiments_participant ORDER BY id")
        assert people.fetchall() == [("withdrawn", 1), ("finished", 0)]


def test_erased_panel_ids_are_wiped_and_the_answers_stay(site):
    open_study(site)
    site.serve("--no-worker")
    take_part(site, "ann")
    site.run("migrate", "sessions", "zero")
    site.run("migrate")
    assert len(holders(site, "id-of-ann")) > 2

    site.run("shell", "-c", "from experiments.panels.panel_ids import *; purge_panel_ids(Study.named('study'))")
    assert_wiped(site, "id-of-ann")
    assert len(holders(site, "ann wrote")) > 2


def test_a_long_reader_holds_nobody_up_and_the_wipe_outlives_a_crash(site):
    open_study(site)
    server = site.serve("--no-worker")
    ann = take_part(site, "ann")
    with database(site.folder / "data/whowrote.sqlite3") as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT count(*) FROM experiments_trial").fetchone()
        assert withdraw(ann) < 5
        assert "Your answers are saved" in take_part(site, "bob").text
        kill_tree(server)
        # It stays open: the last connection to close would empty the log.
        backup.execute("ROLLBACK")
        site.serve("--no-worker")
        assert_wiped(site, "ann wrote")


def test_an_upgrade_wipes_what_the_released_version_left(site):
    shutil.unpack_archive(RELEASED, site.folder / "data")
    leave_in_free_pages(site.folder / "data/whowrote.sqlite3", "<withdrawn long ago>")
    (site.folder / "data/backups").mkdir(exist_ok=True)
    (site.folder / "data/backups/before-upgrade-damaged.sqlite3").write_text("<withdrawn long ago>" * 100)
    assert len(holders(site, "withdrawn long ago")) == 2

    site.run("export_articles", "pool")
    assert holders(site, "withdrawn long ago") == []
    (copy,) = (site.folder / "data/backups").iterdir()
    with database(copy) as before, database(site.folder / "data/whowrote.sqlite3") as after:
        for asked in (
            "SELECT id, server_ms, details FROM experiments_trial",
            "SELECT panel_id FROM experiments_participant",
        ):
            assert sorted(before.execute(asked)) == sorted(after.execute(asked)) != []
        answered = list(before.execute("SELECT id FROM experiments_trial WHERE answer != '' ORDER BY id"))
        assert answered == list(after.execute("SELECT id FROM experiments_trial WHERE response != '' ORDER BY id"))


def test_a_large_database_is_rebuilt_only_when_nobody_is_answering(site):
    open_study(site)
    path = site.folder / "data/whowrote.sqlite3"
    leave_in_free_pages(path, "<stray>", times=8_000_000)
    site.serve("--no-worker")
    ann = take_part(site, "ann")
    answering = Visitor("/s/study/", site.url).start(background_words="None")

    withdraw(ann)
    assert_wiped(site, "ann wrote")
    assert holders(site, "<stray>") == [path.name]

    answering.finish(trial_words="None")
    assert_wiped(site, "<stray>")


def test_a_copy_loses_the_addresses_that_an_upgrade_erases_and_no_other_answer(site):
    shutil.unpack_archive(RELEASED, site.folder / "data")
    answers = {"IPAddress": "203.0.113.7", "note": "Sent from 203.0.113.7", "confidence": "high"}
    with database(site.folder / "data/whowrote.sqlite3") as released:
        person, study = released.execute("SELECT id, study_id FROM experiments_participant").fetchone()
        released.execute(
            "UPDATE experiments_participant SET imported_as = 'hash', background = ? WHERE id = ?",
            [json.dumps(answers), person],
        )
        # As the released import stored an address that several people shared.
        listing = {"name": "ipaddress", "label": "ipaddress", "options": "203.0.113.7"}
        released.execute(
            "UPDATE experiments_question SET name = :name, label = :label, options = :options "
            "WHERE study_id = :study AND name = 'gender'",
            listing | {"study": study},
        )
        design = json.loads(
            released.execute("SELECT design FROM experiments_study WHERE id = ?", [study]).fetchone()[0]
        )
        next(question for question in design["questions"] if question["name"] == "gender").update(listing)
        released.execute("UPDATE experiments_study SET design = ? WHERE id = ?", [json.dumps(design), study])
    site.run("export_articles", "pool")
    assert holders(site, "203.0.113.7") == []

    # An answer that the database loses in any other way stays in the copy.
    site.run("shell", "-c", LOSE_BACKGROUNDS)
    (path,) = (site.folder / "data/backups").iterdir()
    with database(path) as copy:
        (background,) = copy.execute("SELECT background FROM experiments_participant WHERE id = ?", [person]).fetchone()
    assert json.loads(background) == {"note": "Sent from ", "confidence": "high"}
