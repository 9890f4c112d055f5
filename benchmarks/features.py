"""Every feature that needs no model, through each interface, at the paper's size and at 10 and 100 times it."""

import argparse
import contextlib
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.setting import table, timed

# isort: split
import httpx2
import psutil

from tests.making import article_rows, as_csv
from tests.sites.running import Site
from tests.visitors import Visitor

COMMANDS = [
    "import_articles pool articles.csv --kind news",
    "prepare pool",
    "audit pool",
    "import_scores pool scores.csv",
    "detect pool tfidf",
    "create_study study --pool pool --judgments 40 --open",
    "import_responses study responses.csv",
    "results study",
    "report study report.html --random article",
    "export study",
    "export_articles pool",
    "export_scores pool",
    "backup backup.zip",
]
POSTS = {
    "pools/2/import_articles": "articles.csv",
    "pools/2/import_scores": "scores.csv",
    "pools/2/split": {"train": 20},
    "pools/2/prepare": {},
    "pools/2/detect": {"detectors": ["tfidf"]},
    "studies": {"slug": "second", "pool": 1},
    "studies/2/open": {},
    "studies/2/import_responses": "responses.csv",
}
JOINS = 25
PAGES = [
    "/admin/",
    "/admin/pools/1/",
    "/admin/articles/article/?q=harbour",
    "/admin/pools/1/audit/",
    "/admin/pools/1/leaderboard/",
    "/admin/studies/1/",
    "/admin/experiments/participant/",
    "/admin/studies/1/results/",
    "/admin/studies/1/results/side-by-side.svg",
    "/admin/studies/1/report.html",
    "/admin/studies/1/answers.csv",
    "/admin/studies/1/package.zip",
    "/api/articles/",
    "/api/studies/1/export/",
    "/api/studies/1/results/",
]


def write_files(folder, times):
    chance, rows = random.Random(times), article_rows(48 * times, words=160, seed=times)
    answers = [
        {
            "participant": person,
            "article": rows[(16 * person + place) % len(rows)]["id"],
            "news_consumption": person % 5 + 1,
        }
        | {"answer": chance.choice(["human", "machine"]), "confidence": chance.randint(1, 5), "language_errors": "no"}
        for person in range(120 * times)
        for place in range(16)
    ]
    scores = [{"article": row["id"], "detector": "given", "p_machine": chance.random()} for row in rows]
    for name, own in (("articles", rows), ("responses", answers), ("scores", scores)):
        (folder / f"{name}.csv").write_bytes(as_csv(own))


def run(arguments, **where):
    """Seconds and peak megabytes. The system's own peak would include that of this process, which starts it."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **where)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak / 2**20


def measure(site, times):
    write_files(site.folder, times)
    site.run("migrate")
    for words in COMMANDS:
        seconds, megabytes = run(["-m", "whowrote", *words.split()], cwd=site.folder, env=site.environment)
        yield f"`{words.split()[0]}`", f"{seconds:.1f} s, {megabytes:.0f} MB"
    site.serve("--no-worker")
    client = httpx2.Client(base_url=site.url, timeout=600)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get("/admin/login/").text)[1]
    client.post("/admin/login/", data={"username": "admin", "password": site.password, "csrfmiddlewaretoken": token})
    for path in PAGES:
        seconds, response = timed(partial(client.get, path, follow_redirects=True))
        assert response.status_code == 200, path
        yield f"`{path}`", f"{seconds:.2f} s" + ", then a job" * bool(response.history)
    site.api("POST", "pools", json={"name": "second", "kind": "news"})
    for path, given in POSTS.items():
        body = {"json": given} if isinstance(given, dict) else {"files": {"file": (site.folder / given).read_bytes()}}
        seconds, answer = timed(partial(site.api, "POST", path, timeout=600, **body))
        yield f"POST `/api/{path}/`", f"{seconds:.2f} s" + ", then a job" * isinstance(answer, list)


def take_part(site):
    joining, visitor = timed(Visitor("/s/study/", site.url).send)
    return joining, timed(visitor.send().send().finish)[0] / 16


def by_size(sizes):
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        sites = [stack.enter_context(Site(Path(folder, str(times)))) for times in sizes]
        columns = [dict(measure(site, times)) for site, times in zip(sites, sizes, strict=True)]
        yield from ([name, *(column[name] for column in columns)] for name in columns[0])
        rounds = [[take_part(site) for site in sites] for _ in range(JOINS)]
        for step, name in enumerate(("joining", "a trial")):
            yield name, *(f"{1000 * median(run[step] for run in own):.1f} ms" for own in zip(*rounds, strict=True))


def start_up():
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        bare = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        subprocess.run([sys.executable, "-m", "django", "startproject", "bare", folder], check=True, env=bare)
        site.load(article_rows(8))
        site.run("create_study", "study", "--pool", "pool", "--trials", 4, "--open")
        for words in ("export_articles pool", "export study", "audit pool", "results study"):
            ours = ["-m", "whowrote", *words.split()]
            pairs = [
                (run(ours, env=site.environment)[0], run(["manage.py", "check"], cwd=folder, env=bare)[0])
                for _ in range(5)
            ]
            mine, theirs = map(median, zip(*pairs, strict=True))
            yield f"`{words.split()[0]}`", f"{mine:.2f}", f"{theirs:.2f}", f"{mine / theirs:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1, 10, 100])
    sizes = parser.parse_args().sizes
    header = ["what", *(f"{96 * times:,} articles, {1920 * times:,} answers" for times in sizes)]
    table("By size", header, by_size(sizes))
    table("Start-up", ["command", "seconds", "a bare Django project's check", "ratio"], start_up())
