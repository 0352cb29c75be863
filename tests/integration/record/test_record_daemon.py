"""The private daemon: it meets no other, its failures are told, and it never outlives `record`."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from harness import APPS, BUILD, CBTRACE, PREFIX, PRELOAD, finish, report_of, run, start
from rigs import processes_using

CALLBACKS = APPS / "callbacks"
OTHER_USER = 54321  # a user with no entry in /etc/passwd


class Lingering:
    """A recording whose program has fired 10 of 13 callbacks and waits for its input to close."""

    def __init__(self, trace):
        script = 'echo "$LTTNG_HOME"; exec "$0" linger'
        self.child = start(CBTRACE, "record", "-o", trace, "--", "sh", "-c", script, CALLBACKS)
        self.home = Path(self.child.stdout.readline().strip())
        assert self.child.stdout.readline() == "ready\n"
        self.daemons = processes_using(self.home)
        assert set(self.daemons.values()) == {"lttng-sessiond", "lttng-consumerd"}

    def is_gone(self):
        return not processes_using(self.home) and not self.home.exists()


def test_the_daemon_is_private_and_leaves_nothing(tmp_path):
    recording = Lingering(tmp_path / "trace")
    assert recording.home.stat().st_mode & 0o777 == 0o700
    tcp = {f"socket:[{row.split()[9]}]" for row in Path("/proc/net/tcp").read_text().splitlines()}
    for pid in recording.daemons:
        assert os.getsid(pid) != os.getsid(recording.child.pid)
        assert "libcbtrace.so" not in Path(f"/proc/{pid}/maps").read_text()
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                assert os.readlink(descriptor) not in tcp
    assert finish(recording.child).returncode == 0
    assert recording.is_gone()


def test_two_recordings_do_not_mix(record, tmp_path):
    first = Lingering(tmp_path / "first")
    assert record("callbacks", "clean").totals == (400, 0, 400)
    assert finish(first.child).returncode == 0
    assert report_of(tmp_path / "first")["totals"]["registered"] == 13


@pytest.mark.skipif((PREFIX / "lib/cbtrace/libexec").exists(), reason="a bundle has its own daemon")
@pytest.mark.parametrize(
    ("script", "cause"), [("echo out of order >&2", "out of order"), ("exec sleep 99", "not ready")]
)
def test_a_daemon_that_does_not_start(tmp_path, script, cause):
    daemon = tmp_path / "lttng-sessiond"
    daemon.write_text(f"#!/bin/sh\n{script}\n")
    daemon.chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    ran = run(CBTRACE, "record", "-o", tmp_path / "t", "--", "echo", "ran", env={"PATH": path})
    assert (ran.returncode, ran.stdout) == (125, "")
    assert cause in ran.stderr
    assert not (tmp_path / "t").exists()


@pytest.fixture
def public():
    """A copy of the build that any user can run and write in."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        for part in (PREFIX / "bin", PREFIX / "lib", BUILD / "sim"):
            if part.exists():
                shutil.copytree(part, folder / part.name)
        shutil.copy(CALLBACKS, folder)
        assert run("chmod", "-R", "a+rwX", folder).returncode == 0
        yield folder


def record_in(public):
    libraries = ["env", f"LD_LIBRARY_PATH={public}/sim"] * (os.environ.get("CBTRACE_GPU") != "1")
    command = [public / "bin/cbtrace", "record", "-o", public / "t", public / "callbacks", "clean"]
    return libraries + command


def as_other_user(group):
    return ["setpriv", f"--reuid={OTHER_USER}", f"--regid={OTHER_USER}", group]


def test_without_root(public):
    user = as_other_user("--clear-groups") if os.getuid() == 0 else []
    ran = run(*user, *record_in(public), cwd=public)
    assert ran.returncode == 0, ran.stderr
    assert (public / "t").stat().st_uid != 0
    assert report_of(public / "t")["totals"]["fired"] == 400


def isolated(script, *arguments, **options):
    """Runs a script as root with /run, /dev/shm, the network and process ids all its own."""
    unshare = ["unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    mounts = "mount -t tmpfs none /run && mount -t tmpfs none /dev/shm"
    if run(*unshare, "sh", "-c", mounts).returncode != 0:
        pytest.skip("NOT TESTED: needs root with the right to make mount namespaces")
    ran = run(*unshare, "sh", "-ec", f"{mounts}\n{script}", "sh", *arguments, **options)
    assert ran.returncode == 0, ran.stderr
    return ran


@pytest.mark.parametrize("user", ["root", "tracing-group"])
def test_beside_a_system_daemon(public, user):
    group = run("getent", "group", "tracing").stdout
    if user != "root" and not group:
        pytest.skip("NOT TESTED: this machine has no `tracing` group")
    prefix = [] if user == "root" else as_other_user(f"--groups={group.split(':')[2]}")
    script = """
        lttng-sessiond --no-kernel --background --verbose --load "$PWD/none" 2>log
        lttng create cbtrace -o "$PWD/system" >&2
        lttng list >before
        grep -c 'Processing client command' log
        "$@" >&2
        grep -c 'Processing client command' log
        lttng list >after
    """
    (public / "none").mkdir()
    path = f"{PREFIX}/bin:{os.environ['PATH']}"
    env = {"LTTNG_HOME": public, "PATH": path}
    ran = isolated(script, *prefix, *record_in(public), cwd=public, env=env)
    commands_before, commands_after = ran.stdout.split()
    assert commands_before == commands_after
    assert (public / "before").read_text() == (public / "after").read_text()
    assert report_of(public / "t")["totals"]["fired"] == 400


def test_buffers_shrink_to_a_small_dev_shm(public):
    isolated('mount -o remount,size=4m /dev/shm; "$@"', *record_in(public))
    assert report_of(public / "t")["totals"]["fired"] == 400


def test_buffers_that_cannot_fit_are_reported(public):
    script = 'mount -o remount,size=16k /dev/shm; "$@"; ! "$0" doctor'
    ran = isolated(script.replace("$0", str(CBTRACE)), *record_in(public))
    for told in (ran.stderr, ran.stdout):
        assert "buffers do not fit" in " ".join(told.split())
        assert "--shm-size" in told


def test_a_preloaded_program_survives_a_full_dev_shm_and_is_reached_later(public):
    """LTTng's page for waiting there gets its memory only when it is first read."""
    script = """
        mount -o remount,size=16k /dev/shm
        head -c 16384 /dev/zero >/dev/shm/filler
        mkfifo orders answers
        LD_PRELOAD="$1" "$2" <orders >answers &
        exec 3>orders 4<answers
        echo allocate >&3
        read -r done <&4
        mount -o remount,size=256m /dev/shm
        "$3" start -o t 3>&- 4<&-
        "$3" stop
    """
    programs = PRELOAD, APPS / "between", CBTRACE
    ran = isolated(script, *programs, cwd=public, env={"LTTNG_HOME": public})
    assert "reached process" in ran.stdout


def test_a_full_disk_is_reported(public):
    (public / "t").mkdir()
    ran = isolated('mount -t tmpfs -o size=16k none t; "$@"', *record_in(public), cwd=public)
    assert "the disk filled up" in " ".join(ran.stderr.split())
