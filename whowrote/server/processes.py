"""The web server and the worker as child processes that stop with their parent."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping

import psutil

from whowrote.errors import Refusal
from whowrote.jobs.models import Job

LOOPBACK = {"127.0.0.1", "localhost", "::1"}
GRACE_SECONDS = 5
WEB_SERVER = [
    "granian",
    "whowrote.wsgi:application",
    "--interface=wsgi",
    "--no-ws",
    "--blocking-threads=4",
    "--log-level=error",
    "--respawn-failed-workers",
]


class SiteProcesses:
    def __init__(self, host: str, port: int) -> None:
        self.host = "127.0.0.1" if host == "localhost" else host
        self.port = port
        self.web: subprocess.Popen[bytes] | None = None
        self.workers: dict[str, subprocess.Popen[bytes]] = {}

    @property
    def address(self) -> str:
        """Where this machine reaches the server."""
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)

    @property
    def url(self) -> str:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return f"http://{host}:{self.port}"

    def start_web(self) -> None:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            # granian shares a port that is in use without a word, so two sites would answer in turn.
            socket.create_server((self.host, self.port), family=family).close()
        except (OSError, OverflowError) as error:
            raise Refusal(f"Cannot listen on {self.host}:{self.port} ({error}). Try another --port.") from error

        environment = dict(os.environ)
        if self.host not in LOOPBACK and not environment.get("WHOWROTE_URL"):
            # Other machines reach this one by names that it cannot know, unless WHOWROTE_URL states them.
            environment["WHOWROTE_HOSTS"] = "*"

        self.web = _start([*WEB_SERVER, "--host", self.host, "--port", str(self.port)], environment)
        while not self._listening():
            self.check()
            time.sleep(0.1)

    def start_workers(self) -> None:
        for queue in Job.Queue.values:
            if queue not in self.workers or self.workers[queue].poll() is not None:
                self.workers[queue] = _start(["whowrote", "worker", "--only", queue], os.environ)

    def check(self) -> None:
        """A worker that dies, as when a model exhausts the memory, is replaced and does not take the survey with it."""
        if self.web and self.web.poll() is not None:
            raise Refusal(f"The web server stopped with exit code {self.web.returncode}. Its message is above.")
        if self.workers:
            self.start_workers()

    def run_forever(self) -> None:
        while True:
            time.sleep(2)
            self.check()

    def stop(self) -> None:
        processes = []
        for child in filter(None, [self.web, *self.workers.values()]):
            with contextlib.suppress(psutil.NoSuchProcess):
                process = psutil.Process(child.pid)
                processes += [process, *process.children(recursive=True)]
                process.terminate()

        _, stragglers = psutil.wait_procs(processes, timeout=GRACE_SECONDS)
        for straggler in stragglers:
            with contextlib.suppress(psutil.NoSuchProcess):
                straggler.kill()

    def _listening(self) -> bool:
        try:
            socket.create_connection((self.address, self.port), timeout=1).close()
        except OSError:
            return False
        return True


def _start(module: list[str], environment: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    # -P keeps a folder such as ./results in the working directory from hiding our packages.
    return subprocess.Popen([sys.executable, "-P", "-m", *module], env=environment)


@contextlib.contextmanager
def running_site(host: str, port: int) -> Iterator[SiteProcesses]:
    """Ctrl-C or a termination signal ends the block quietly and stops every child."""
    site = SiteProcesses(host, port)
    # A shell starts a background command with Ctrl-C ignored, yet the children would still stop on it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        site.start_web()
        yield site
    except KeyboardInterrupt:
        pass
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        site.stop()
