"""The product as real processes. With DATABASE_URL and REDIS_URL, as docker-compose.yml runs it."""

import csv
import io
import json
import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import psutil
import pytest
import yaml

from tests.endpoints import article
from tests.making import article_rows
from tests.sites.running import Site, answers
from tests.sites.services import free_port, wait_for
from tests.visitors import Visitor

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


def start_services(site, webs, workers):
    """The compose file's own commands, on loopback."""
    urls = []
    for _ in range(webs):
        own = {"0.0.0.0": "127.0.0.1", "8000": free_port()}
        site.start(*(own.get(word, word) for word in COMPOSE["web"]["command"][1:]))
        urls.append(f"http://127.0.0.1:{own['8000']}")
    for name in workers:
        site.start(*COMPOSE[name]["command"][1:])
    wait_for(lambda: all(map(answers, urls)))
    site.url = urls[0]
    return urls


def test_two_servers_take_120_people_25_at_a_time_to_exact_balance(site):
    urls = start_services(site, 2, ["worker", "light-worker"])
    site.load(article_rows(48))
    site.run("create_study", "study", "--pool", "pool", "--open")
    site.run("detect", "pool", "tfidf", "--queue")

    def take_part(number):
        return Visitor(f"/s/study/?PROLIFIC_PID={number}", urls[number % 2], number).finish().text

    with ThreadPoolExecutor(25) as threads:
        assert all("Your answers are saved" in text for text in threads.map(take_part, range(120)))
    rows = rows_of(site.run("export", "study"))
    assert len(rows) == 1920
    assert Counter(Counter(row["article"] for row in rows).values()) == {20: 96}
    assert Counter(Counter((row["participant"], row["source"]) for row in rows).values()) == {8: 240}
    assert len({(row["participant"], row["story"]) for row in rows}) == 1920
    assert "no free place" in Visitor("/s/study/", urls[0]).text
    wait_for(lambda: site.api("GET", "jobs/1")["state"] == "done")
    site.run(*COMPOSE["worker"]["healthcheck"]["test"][2:])
    assert "Traceback" not in site.log.read_text()


def test_simultaneous_double_clicks_make_one_run_and_one_answer(site):
    site.load(article_rows(16))
    site.run("create_study", "study", "--pool", "pool", "--open")
    site.serve("--no-worker")
    visitor = Visitor("/s/study/", site.url)

    def click_eight_times(action, form):
        with ThreadPoolExecutor(8) as threads:
            places = set(threads.map(lambda _: httpx2.post(site.url + action, data=form).headers["Location"], range(8)))
        (place,) = places
        return visitor.get(place)

    while visitor.step != "trial-2":
        click_eight_times(*visitor.form())
    assert len(rows_of(site.run("export", "study", "--all"))) == 1
    assert site.api("GET", "studies/1/progress")["totals"]["started"] == 1


@pytest.mark.model
def test_workers_share_a_big_run_and_light_work_does_not_wait_for_it(site, tiny_models):
    site.load(article_rows(30, words=20))
    start_services(site, 1, ["worker", "worker", "light-worker"])
    count = (
        "from whowrote.jobs.models import *; print(Worker.objects.count(), "
        "Job.objects.exclude(whole=None).filter(state='done').count())"
    )
    wait_for(lambda: site.run("shell", "-v0", "-c", count).split()[0] == "3")
    site.run("detect", "pool", "likelihood", "--model", tiny_models / "causal", "--queue")
    wait_for(lambda: site.api("GET", "jobs/1")["state"] == "done")
    assert site.run("shell", "-v0", "-c", count).split()[1] == "2"
    assert len(rows_of(site.run("export_scores", "pool"))) == 60
    site.load(article_rows(48, (), words=20, seed=1), "other")
    site.run(
        "generate",
        "other",
        "--model",
        tiny_models / "causal",
        "--unedited",
        "--max-tokens",
        2000,
        "--attempts",
        1,
        "--queue",
    )
    (light,) = site.api("POST", "pools/1/prepare", json={"min_words": 1})
    wait_for(lambda: site.api("GET", f"jobs/{light['id']}")["state"] == "done")
    (heavy,) = [job for job in site.api("GET", "jobs")["results"] if job["kind"] == "generate"]
    assert heavy["state"] == "running"
    wait_for(lambda: "Shared out in 2 parts" in site.api("GET", f"jobs/{heavy['id']}")["message"])
    assert site.api("POST", f"jobs/{heavy['id']}/cancel")["state"] == "cancelled"


def test_ctrl_c_during_a_job_leaves_no_process(site, endpoint):
    site.load(article_rows(4, ()))
    server = site.serve(start_new_session=True)
    endpoint.answer = lambda request: wait_for(lambda: server.poll() is not None) and article(request)
    site.run("generate", "pool", "--model", "m", "--base-url", endpoint.url, "--queue")
    wait_for(lambda: endpoint.requests)
    family = psutil.Process(server.pid).children(recursive=True)
    os.killpg(server.pid, signal.SIGINT)
    assert server.wait(30) == 0
    assert len(family) >= 4
    wait_for(lambda: not any(each.is_running() and each.status() != "zombie" for each in family), 5)


def test_a_port_in_use_is_refused(site):
    site.serve("--no-worker")
    assert "Try another --port" in site.run("serve", "--port", site.port, check=False).stderr


def test_a_backup_of_a_live_site_restores_to_identical_results_and_exports(site, tmp_path):
    """From SQLite to whichever database the tests run on."""
    with Site(tmp_path / "old", DATABASE_URL="", REDIS_URL="") as old:
        old.load(article_rows(8))
        old.run("detect", "pool", "tfidf")
        old.run("create_study", "study", "--pool", "pool", "--trials", 4, "--open")
        old.serve("--no-worker")
        for number in range(12):
            Visitor(f"/s/study/?PROLIFIC_PID={number}", old.url, number).finish()
        halfway = Visitor("/s/study/", old.url).start().send()
        old.run("backup", tmp_path / "backup.zip")
        site.run("restore", "backup.zip")
        for asked in (
            ["results", "study", "--json"],
            ["export", "study", "--full"],
            ["export_articles", "pool"],
            ["apply_detector", "pool", "tfidf", "--text", "Moreover the council met."],
        ):
            assert site.run(*asked) == old.run(*asked)
        assert "has data already" in site.run("restore", "backup.zip", check=False).stderr
    (url,) = start_services(site, 1, [])
    assert "You got" in Visitor(halfway.path, url).finish().text
    Visitor("/s/study/", url).finish()
    site.run("backup", "again.zip")
    assert json.loads(site.run("results", "study", "--json"))["participants"] == 14


@pytest.mark.same_everywhere
def test_an_upgrade_copies_the_embedded_database_first(site):
    site.load(article_rows(2))
    assert not (site.folder / "data/backups").exists()
    site.run("migrate", "sessions", "zero")
    site.run("export_articles", "pool")
    assert len(list((site.folder / "data/backups").glob("before-upgrade-*.sqlite3"))) == 2


def test_the_production_set_up_passes_the_deployment_check(tmp_path):
    with Site(tmp_path, WHOWROTE_URL="https://study.example.org") as site:
        assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")


def test_the_compose_file_exposes_only_the_proxy_and_has_no_default_secret():
    assert [name for name, service in COMPOSE.items() if "ports" in service] == ["proxy"]
    assert all("healthcheck" in service for service in COMPOSE.values())
    assert COMPOSE["web"]["environment"]["PGPASSWORD"].startswith("${POSTGRES_PASSWORD:?")
    assert "\nUSER whowrote\n" in (ROOT / "Dockerfile").read_text()
