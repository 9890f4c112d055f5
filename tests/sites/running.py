"""whowrote as real processes: a server, workers, and PostgreSQL and Redis where the tests have them."""

import contextlib
import os
import re
import subprocess
import sys
import uuid
from urllib.parse import urlsplit

import httpx2
import psutil
import psycopg

from tests.making import as_csv
from tests.sites.services import free_port, wait_for


def answers(url):
    with contextlib.suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/healthz").status_code == 200


def kill_tree(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for each in [parent, *parent.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


class Site(contextlib.ExitStack):
    """With DATABASE_URL it gets a database of its own on that server, unless the environment says otherwise."""

    def __init__(self, folder, **environment):
        super().__init__()
        self.folder, self.log, self.token = folder, folder / "log.txt", ""
        folder.mkdir(exist_ok=True)
        own = {"WHOWROTE_DATA": str(folder / "data"), "OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}
        self.environment = os.environ | own | environment
        if server := self.environment.get("DATABASE_URL"):
            name = f"whowrote_{uuid.uuid4().hex}"
            _sql(server, f"CREATE DATABASE {name}")
            self.callback(_sql, server, f"DROP DATABASE {name} WITH (FORCE)")
            self.environment["DATABASE_URL"] = urlsplit(server)._replace(path=f"/{name}").geturl()

    def run(self, *arguments, check=True):
        done = subprocess.run(
            self._command(arguments),
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
        )
        assert not check or done.returncode == 0, done.stderr
        return done.stdout if check else done

    def start(self, *arguments, **options):
        log = self.enter_context(self.log.open("a"))
        process = subprocess.Popen(
            self._command(arguments), env=self.environment, cwd=self.folder, stdout=log, stderr=log, **options
        )
        self.callback(kill_tree, process)
        return process

    def serve(self, *options, port=None, **how):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        stops = self.log.read_text().count("Ctrl-C") if self.log.exists() else 0
        server = self.start("serve", "--port", self.port, *options, **how)
        wait_for(lambda: self.log.read_text().count("Ctrl-C") > stops and answers(self.url))
        self.password = re.search(r"Password: +(\S+)", self.log.read_text())[1]
        return server

    def load(self, rows, pool="pool"):
        (self.folder / "articles.csv").write_bytes(as_csv(rows))
        self.run("import_articles", pool, "articles.csv", "--kind", "news")

    def api(self, method, path, timeout=60, **options):
        self.token = self.token or self.run("drf_create_token", "admin").split()[2]
        headers = {"Authorization": f"Token {self.token}"}
        response = httpx2.request(method, f"{self.url}/api/{path}/", headers=headers, timeout=timeout, **options)
        assert response.is_success, response.text
        return response.json() if "json" in response.headers["Content-Type"] else response.text

    def _command(self, arguments):
        return [sys.executable, "-m", "whowrote", *map(str, arguments)]


def _sql(server, statement):
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(statement)
