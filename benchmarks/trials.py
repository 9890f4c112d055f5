"""Trials, load and export beside the same study in oTree, on loopback. About five minutes.

oTree pins other versions of our libraries, so it gets a virtual environment of its own.
"""

import argparse
import contextlib
import http.client
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode, urlsplit

from benchmarks.setting import table, timed

# isort: split
import httpx2
import psutil

from detectors.methods.zero_shot import ENGLISH_MODEL
from tests.making import article_rows
from tests.sites.running import Site, kill_tree
from tests.sites.services import Postgres, free_port, listens, wait_for
from tests.visitors import Visitor

ARTICLES = article_rows(48, words=130)
ANSWER = {"answer": "human", "confidence": 3, "language_errors": "no", "factual_errors": "no"}
ROUNDS, PEOPLE, AT_A_TIME = 3, 16, 8
CROWD, PAUSE, CROWD_TRIALS = 1000, 20, 2


class Player:
    """A bare client, so that the load does not come from making it."""

    def __init__(self, port, path, beats):
        self.port, self.path, self.beats, self.step = port, path, beats, 1

    def request(self, method, path, form=None):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request(method, path, urlencode(form or {}), headers)
            response = connection.getresponse()
            body = response.read()
        assert response.status < 400, response.status
        return urlsplit(response.getheader("Location", "")).path, body

    def trial(self):
        """A POST and the next page. Ours also gives one sign of life, which is more than a 20-second trial does."""
        if self.beats:
            self.request("POST", self.path + "alive")
        self.path, _ = self.request("POST", self.path, ANSWER | {"step": f"trial-{self.step}"})
        self.step += 1
        assert self.path
        self.request("GET", self.path)


class Ours(contextlib.ExitStack):
    def __init__(self, folder, database):
        super().__init__()
        self.site = self.enter_context(Site(folder / "ours", DATABASE_URL=database, REDIS_URL=""))
        self.site.load(ARTICLES)
        self.site.run("create_study", "study", "--pool", "pool", "--judgments", 500, "--open")
        self.process = self.site.serve()

    def players(self, count):
        def join(_):
            visitor = Visitor("/s/study/", self.site.url).start()
            visitor.client.close()
            return Player(self.site.port, visitor.path, beats=True)

        with ThreadPoolExecutor(2) as threads:
            return list(threads.map(join, range(count)))

    def export(self):
        return self.site.api("GET", "studies/1/export", params={"everybody": True}).count("\n") - 1


class Otree(contextlib.ExitStack):
    def __init__(self, folder, database, programs):
        super().__init__()
        project = shutil.copytree(Path(__file__).parent / "otree_study", folder / "otree")
        (project / "_static").mkdir()
        (project / "articles.json").write_text(json.dumps(ARTICLES))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        own = {"OTREE_PRODUCTION": "1", "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        environment = {name: value for name, value in (os.environ | own | {"DATABASE_URL": database}).items() if value}
        quiet = {"cwd": project, "env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([programs / "otree", "prodserver1of2", f"127.0.0.1:{self.port}"], **quiet)
        self.callback(kill_tree, self.process)
        wait_for(lambda: listens(self.port))

    def players(self, count):
        wanted = {"session_config_name": "study", "num_participants": count}
        with httpx2.Client(base_url=self.url, timeout=600, follow_redirects=True) as client:
            code = client.post("/api/sessions", json=wanted).json()["code"]
            people = client.post(f"/api/get_session/{code}", json={}).json()["participants"]
            starts = (client.get(f"/InitializeParticipant/{person['code']}") for person in people)
            return [Player(self.port, start.url.path, beats=False) for start in starts]

    def export(self):
        return (
            httpx2.get(f"{self.url}/api/export_app_custom", params={"app": "study"}, timeout=600).text.count("\n") - 1
        )


def cpu_seconds(*process_ids):
    family = [each for pid in process_ids for each in (psutil.Process(pid), *psutil.Process(pid).children(True))]
    return sum(sum(each.cpu_times()[:4]) for each in family)


def throughput(system, database_ids):
    players = system.players(PEOPLE)
    before = cpu_seconds(system.process.pid, *database_ids)
    with ThreadPoolExecutor(AT_A_TIME) as threads:
        seconds, _ = timed(lambda: list(threads.map(lambda player: [player.trial() for _ in range(16)], players)))
    return 1000 * (cpu_seconds(system.process.pid, *database_ids) - before) / (16 * PEOPLE), 16 * PEOPLE / seconds


def crowd(players):
    """The 95th percentile of a trial's wait in milliseconds, and the number of errors."""
    start = time.monotonic() + 2

    def play(player):
        offset, waits = random.Random(player.path).uniform(0, PAUSE), []
        for trial in range(CROWD_TRIALS):
            time.sleep(max(0, start + offset + PAUSE * trial - time.monotonic()))
            try:
                waits.append(1000 * timed(player.trial)[0])
            except (OSError, AssertionError, http.client.HTTPException):
                waits.append(None)
        return waits

    with ThreadPoolExecutor(len(players)) as threads:
        waits = [wait for own in threads.map(play, players) for wait in own]
    return quantiles([wait for wait in waits if wait is not None], n=20)[-1], waits.count(None)


def compare(label, ours, theirs, higher_is_better=False):
    return label, f"{ours:,.1f}", f"{theirs:,.1f}", f"{ours / theirs if higher_is_better else theirs / ours:.1f}"


def measure(programs, postgres):
    name, database = ("PostgreSQL", postgres.url) if postgres else ("SQLite", "")
    database_ids = [int(Path(postgres.folder, "postmaster.pid").read_text().split()[0])] if postgres else []
    with (
        tempfile.TemporaryDirectory() as folder,
        Ours(Path(folder), database) as ours,
        Otree(Path(folder), database, programs) as otree,
    ):
        rounds = [[throughput(system, database_ids) for system in (ours, otree)] for _ in range(ROUNDS)]
        for column, label in enumerate(("CPU per trial, ms", "trials a second")):
            yield compare(
                f"{label}, {name}", *(median(r[side][column] for r in rounds) for side in (0, 1)), bool(column)
            )
        if postgres:
            return
        players = ours.players(CROWD)
        (mine, my_errors), (theirs, their_errors) = crowd(players), crowd(otree.players(CROWD))
        yield compare(f"p95 wait of {CROWD:,} people at once, ms ({my_errors} and {their_errors} errors)", mine, theirs)
        ours.site.load(article_rows(400, (), words=160, seed=1), "more")
        (job,) = ours.site.api("POST", "pools/2/generate", json={"model": [ENGLISH_MODEL]})
        wait_for(lambda: "written" in ours.site.api("GET", f"jobs/{job['id']}")["message"])
        busy, errors = crowd(players)
        assert ours.site.api("POST", f"jobs/{job['id']}/cancel")["state"] == "cancelled"
        yield f"the same while a model generates, ms ({errors} errors)", f"{busy:,.1f}", "", ""
        with ThreadPoolExecutor(AT_A_TIME) as threads:
            list(threads.map(lambda player: [player.trial() for _ in range(16 - 2 * CROWD_TRIALS)], players))
        rates = [[rows / seconds for seconds, rows in (timed(ours.export), timed(otree.export))] for _ in range(ROUNDS)]
        yield compare("tidy export, rows a second", *map(median, zip(*rates, strict=True)), higher_is_better=True)


def everything(programs):
    yield from measure(programs, None)
    with Postgres() as postgres:
        yield from measure(programs, postgres)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--otree", type=Path, default=Path(tempfile.gettempdir(), "otree-6.0.15"), help="Its environment."
    )
    programs = parser.parse_args().otree / "bin"
    if not (programs / "otree").exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", "otree==6.0.15", "psycopg2-binary"], check=True)
    table("Beside oTree", ["what", "whowrote", "oTree", "times better"], everything(programs))
