"""A PostgreSQL and a Redis server of our own, on loopback, that can be stopped and started.

As a program, it runs a command with DATABASE_URL and REDIS_URL pointing at them.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return outcome


def listens(port):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def postgres_programs():
    found = [
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")),
        *filter(None, [shutil.which("initdb")]),
    ]
    return Path(found[-1]).parent if found else None


class Postgres:
    def __enter__(self):
        self.folder, self.port = tempfile.mkdtemp(prefix="whowrote-postgres-"), free_port()
        self.url = f"postgres://whowrote@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--username=whowrote", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self._run("pg_ctl", "start", "--wait", "--log=log.txt", f"--options={options}")

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def __exit__(self, *error):
        with contextlib.suppress(subprocess.CalledProcessError):
            self.crash()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, "-D", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


class Redis:
    def __enter__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.start()
        return self

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: listens(self.port))

    def crash(self):
        self.process.kill()
        self.process.wait()

    def __exit__(self, *error):
        self.crash()


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url})
    sys.exit(status)
