"""Services and `cbtrace top` in an LTTNG_HOME and a TMPDIR of their own."""

import os
import re
import shutil
import signal
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import APPS, CBTRACE, PRELOAD, ROOT, finish, run, start, wait_until
from rigs import children_of


def promtool(*arguments, **options):
    path = shutil.which("promtool") or shutil.which("promtool", path=ROOT / "build/tools")
    if not path:
        pytest.skip("promtool is missing; `scripts/setup test` fetches it")
    checked = run(path, *arguments, **options)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def promtool_check(text):
    promtool("check", "metrics", stdin=text)


class Service:
    def __init__(self, child):
        self.child, self.pid = child, child.pid

    def do(self, *orders):
        for order in orders:
            print(order, file=self.child.stdin, flush=True)
            assert self.child.stdout.readline() == "ok\n", self.child.stderr.read()

    def flood(self):
        """Writes more on one CPU than its buffer holds."""
        cpu = min(os.sched_getaffinity(self.pid))
        for thread in os.listdir(f"/proc/{self.pid}/task"):
            os.sched_setaffinity(int(thread), {cpu})
        self.do(*["tidy 20000", "drain"] * 10)


class Top:
    def __init__(self, child, file):
        self.child, self.file = child, file

    def value(self, name, **labels):
        """The sum of the series that have those labels."""
        text = self.file.read_text() if self.file.exists() else ""
        return sum(
            float(number)
            for found, number in re.findall(rf"^{name}({{.*}})? (\S+)$", text, re.M)
            if all(f'{label}="{value}"' in found for label, value in labels.items())
        )

    def await_value(self, wanted, name, **labels):
        def holds():
            assert self.child.poll() is None, self.child.stderr.read()
            return self.value(name, **labels) == wanted

        try:
            wait_until(holds, f"{name} {labels} to be {wanted}")
        except AssertionError as failure:
            raise AssertionError(f"{name} is {self.value(name, **labels)}") from failure

    def end(self):
        self.child.terminate()
        ended = finish(self.child)
        assert ended.returncode == 128 + signal.SIGTERM, ended.stderr
        return ended.stdout


class TopHost:
    def __enter__(self):
        # Not pytest's folder, whose path is too long for a socket.
        self.home = Path(tempfile.mkdtemp(prefix="top-", dir="/tmp"))
        self.tmp = self.home / "tmp"
        self.tmp.mkdir()
        self.env = {"LTTNG_HOME": self.home, "TMPDIR": self.tmp}
        self.children = []
        return self

    def __exit__(self, *_):
        for child in reversed(self.children):
            child.terminate()
            child.wait(60)
        if daemon := self.daemon():
            os.kill(daemon, signal.SIGTERM)
        shutil.rmtree(self.home, ignore_errors=True)

    def service(self, program="watched", arguments=(), **variables):
        env = self.env | {"LD_PRELOAD": PRELOAD} | variables
        self.children.append(start(APPS / program, *arguments, env=env))
        service = Service(self.children[-1])
        service.do("drain")
        return service

    def top(self, *arguments, env=None, **options):
        file = Path(tempfile.mkdtemp(dir=self.home)) / "cbtrace.prom"
        command = [CBTRACE, "top", "--interval", 0.5, "--prometheus", file, *arguments]
        self.children.append(start(*command, env=self.env | (env or {}), **options))
        return Top(self.children[-1], file)

    def daemon(self):
        """The process that listens in this home, or None."""
        with socket.socket(socket.AF_UNIX) as line:
            if line.connect_ex(str(self.home / ".lttng/client-lttng-sessiond")):
                return None
            peer = line.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            return int.from_bytes(peer[:4], "little")

    @contextmanager
    def consumer_frozen(self):
        consumer = children_of(self.daemon())["lttng-consumerd"]
        os.kill(consumer, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(consumer, signal.SIGCONT)

    def leftovers(self):
        files = [*self.tmp.iterdir(), *self.home.glob(".lttng/top-*")]
        return files + [f"daemon {pid}" for pid in [self.daemon()] if pid]

    def assert_clean(self):
        leftovers = self.leftovers()
        assert not leftovers, leftovers
