"""Each fault strikes while people are answering and a job is running. Nothing acknowledged may be lost or doubled."""

import contextlib
import os
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import psycopg
import pytest

from tests.endpoints import article
from tests.making import article_rows
from tests.sites.running import Site, kill_tree
from tests.sites.services import Postgres, Redis, wait_for
from tests.sites.test_deployment import rows_of
from tests.visitors import Visitor

PEOPLE, TRIALS, STORIES = 4, 16, 12

needs_servers = pytest.mark.skipif(not os.environ.get("DATABASE_URL"), reason="make test-scaled-out runs this")


class Drill:
    """People stop halfway and the job stops halfway, until `go` is set."""

    def __init__(self, site, endpoint):
        self.site, self.endpoint, self.go, self.acknowledged = site, endpoint, threading.Event(), {}
        site.load(article_rows(16))
        site.load(article_rows(STORIES, (), seed=1), "fresh")
        site.run("create_study", "study", "--pool", "pool", "--open")
        self.server, self.worker = site.serve("--no-worker"), site.start("worker")

    def __enter__(self):
        self.endpoint.answer = lambda request: (
            (len(self.endpoint.requests) < 5 or self.go.wait(90)) and article(request)
        )
        self.site.api(
            "POST", "pools/2/generate", json={"model": ["m"], "base_url": self.endpoint.url, "concurrency": 1}
        )
        wait_for(lambda: len(self.endpoint.requests) == 5)
        self.threads = ThreadPoolExecutor(PEOPLE)
        self.people = [self.threads.submit(self._take_part, str(number)) for number in range(PEOPLE)]
        wait_for(lambda: len(self.acknowledged) >= PEOPLE * 2)
        return self

    def __exit__(self, *error):
        self.go.set()
        self.threads.shutdown()

    def _take_part(self, name):
        visitor = Visitor(f"/s/study/?PROLIFIC_PID={name}", self.site.url, int(name)).start()
        for position in range(1, TRIALS + 1):
            if position == TRIALS - 2:
                self.go.wait(90)
            action, form = visitor.form()

            def accepted(action=action, form=form):
                with contextlib.suppress(httpx2.TransportError):
                    if visitor.client.post(action, data=form).status_code == 303:
                        self.acknowledged[name, str(position)] = form["answer"]  # noqa: B023
                        return visitor.get(action).response.status_code == 200
                return False

            wait_for(accepted)
            time.sleep(0.05)

    def job(self):
        with contextlib.suppress(AssertionError):
            return self.site.api("GET", "jobs/1")
        return {"state": "unknown"}

    def check_answers(self):
        self.go.set()
        for person in self.people:
            person.result()
        rows = rows_of(self.site.run("export", "study", "--full"))
        assert len(rows) == PEOPLE * TRIALS
        assert {(row["panel_id"], row["position"]): row["answer"] for row in rows} == self.acknowledged

    def check_job(self, repeats):
        """`repeats` is how many requests may be made again, because their reply died with the fault."""
        self.go.set()
        wait_for(lambda: self.job()["state"] in ("done", "failed"))
        assert self.job()["state"] == "done", self.job()
        rows = rows_of(self.site.run("export_articles", "fresh"))
        assert Counter(Counter(row["story"] for row in rows).values()) == {2: STORIES}
        assert len(self.endpoint.requests) <= STORIES + repeats


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path, WHOWROTE_LEASE_SECONDS="4") as running:
        yield running


def test_the_web_server_and_the_worker_are_killed(site, endpoint):
    with Drill(site, endpoint) as drill:
        kill_tree(drill.server)
        kill_tree(drill.worker)
        site.start("serve", "--port", site.port)
        drill.check_answers()
        drill.check_job(repeats=1)


def test_a_job_outlives_its_lease_and_the_visibility_time_out_and_is_delivered_twice(site, endpoint):
    with Drill(site, endpoint) as drill:
        time.sleep(5)
        site.start("worker")
        site.run("shell", "-c", "from whowrote.jobs.queue import *; notify_workers(Job.objects.get())")
        time.sleep(4)
        drill.check_answers()
        drill.check_job(repeats=0)


def test_a_job_that_always_kills_its_worker_fails_with_a_reason(site, endpoint):
    with Drill(site, endpoint) as drill:
        for attempt in range(3):
            wait_for(lambda: len(endpoint.requests) == 5 + attempt)  # noqa: B023
            kill_tree(drill.worker)
            drill.worker = site.start("worker")
        wait_for(lambda: drill.job()["state"] == "failed")
        assert "3 times on this job" in drill.job()["message"]
        drill.check_answers()
        site.api("POST", "jobs/1/resume")
        drill.check_job(repeats=3)


@pytest.mark.same_everywhere
@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux")
def test_the_disk_takes_no_more_writes(tmp_path, endpoint):
    """A limit on file size stands in for a full disk: every write to the database fails."""
    with Site(tmp_path, WHOWROTE_LEASE_SECONDS="4", DATABASE_URL="") as site, Drill(site, endpoint) as drill:
        processes = [
            psutil.Process(drill.worker.pid),
            *psutil.Process(drill.server.pid).children(recursive=True),
        ]
        for process in processes:
            process.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
        drill.go.set()
        time.sleep(3)
        assert len(drill.acknowledged) < PEOPLE * TRIALS
        for process in processes:
            process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        drill.check_answers()
        drill.check_job(repeats=3)


@needs_servers
def test_redis_goes_down_and_comes_back_empty(tmp_path, endpoint):
    with Redis() as redis, Site(tmp_path, REDIS_URL=redis.url) as site, Drill(site, endpoint) as drill:
        redis.crash()
        (waiting,) = site.api("POST", "pools/1/prepare", json={})
        drill.check_answers()
        drill.check_job(repeats=0)
        redis.start()
        wait_for(lambda: site.api("GET", f"jobs/{waiting['id']}")["state"] == "done")


@needs_servers
def test_postgresql_crashes_and_starts_again(tmp_path, endpoint):
    with (
        Postgres() as postgres,
        Site(tmp_path, DATABASE_URL=postgres.url, WHOWROTE_LEASE_SECONDS="4") as site,
        Drill(site, endpoint) as drill,
    ):
        postgres.crash()
        drill.go.set()
        assert httpx2.get(f"{site.url}/healthz").status_code == 503
        time.sleep(2)
        postgres.start()
        drill.check_answers()
        drill.check_job(repeats=2)
        assert "/r/" not in site.log.read_text()
        assert "Internal Server Error: /s/study/…" in site.log.read_text()


@needs_servers
def test_a_connection_that_died_while_idle_costs_nobody_an_error_page(site):
    site.load(article_rows(16))
    site.run("create_study", "study", "--pool", "pool", "--open")
    site.serve("--no-worker")
    visitor = Visitor("/s/study/", site.url).start()
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    with psycopg.connect(site.environment["DATABASE_URL"], autocommit=True) as connection:
        for step in range(2, 6):
            ended = connection.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
            assert ended.rowcount
            assert visitor.send().step == f"trial-{step}"
        site.api("GET", "pools")
        connection.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        assert site.api("GET", "pools")["count"] == 1
