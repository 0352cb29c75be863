"""What a service needs: markers with no restart, workers, limits, and the end of its unit."""

import os
import re
import resource
import signal
import sys
from array import array
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import (
    APPS,
    CBTRACE,
    PRELOAD,
    Recording,
    also_on_gpu,
    events_of,
    report_of,
    run,
    unsanitized,
    wait_until,
)
from rigs import children_of, on_128_cpus, unwrapped
from services import Service

pytestmark = unsanitized
SERVICE = APPS / "service"

# Starts a preloaded worker at "spawn", and passes any other order to the latest.
SERVER = f"""
import os, subprocess, sys
workers = []
for order in sys.stdin:
    if order == "spawn\\n":
        env = os.environ | {{"LD_PRELOAD": "{PRELOAD}"}}
        workers.append(subprocess.Popen("{SERVICE}", env=env, stdin=-1, stdout=-1, bufsize=0))
    else:
        workers[-1].stdin.write(order.encode())
        workers[-1].stdout.readline()
    print(workers[-1].pid, flush=True)
"""


@pytest.fixture(autouse=True)
def patient_services(monkeypatch):
    """On a loaded machine, LTTng's 3 s could pass before a new process has its buffers."""
    monkeypatch.setenv("LTTNG_UST_REGISTER_TIMEOUT", "30000")


def server_on(host):
    server = host.service(sys.executable, "-S", "-c", SERVER, env={"LD_PRELOAD": ""})
    worker = int(server.order("spawn"))
    wait_until(lambda: PRELOAD.name in Path(f"/proc/{worker}/maps").read_text(), "the preload")
    return server


@contextmanager
def top_on(host, *flags):
    env = {"LD_PRELOAD": "", "TMPDIR": host.home}
    top = host.service(CBTRACE, "top", "--interval", 0.5, *flags, env=env).child
    assert top.stdout.readline(), top.stderr.read()
    yield top
    top.terminate()
    top.communicate()


def spawn_followed(server, pids):
    worker = int(server.order("spawn"))
    wait_until(lambda: worker in array("i", pids.read_bytes()), "the follower")
    return worker


def holders_of(path):
    found = run("find", *Path("/proc").glob("[0-9]*/fd"), "-lname", f"{path}*")
    return found.stdout.split()


@also_on_gpu
def test_start_chooses_the_markers_of_its_own_recording(host):
    unset, always = host.service(), host.service(env={"CBTRACE_GPU_WAIT": "all"})

    def marked(*flags):
        trace = host.home / "-".join(["trace", *flags])
        host.cbtrace("start", "-o", trace, *flags)
        unset.order("work 400")
        always.order("work 500")
        host.cbtrace("stop")
        return len(events_of(trace, "mark"))

    with top_on(host):  # It keeps the daemon, for which a process may wait 5 s each time.
        unset.order("work 1")
        always.order("work 1")
        assert marked("--gpu-wait", "all") == 900
        assert marked() == 500
        assert marked("--gpu-wait", "sample") not in (0, 500, 900)
        assert marked("--gpu-wait", "off") == 0


def test_start_records_old_and_new_workers_and_no_stranger(host):
    server, pids = server_on(host), host.home / ".lttng/cbtrace-start.pids"
    server.order("work 1")
    assert "cannot reach" not in host.cbtrace("start", "--pid", server.pid).stdout
    server.order("work 10")
    stranger = host.service()
    spawn_followed(server, pids)
    server.order("work 100")
    stranger.order("work 1000")
    assert holders_of(pids)
    stopped = host.take("stop", "--pid", server.pid)
    assert stopped.totals == (110, 0, 110)
    assert [process["ended"] for process in stopped.report["processes"]] == ["running"] * 2
    wait_until(lambda: not holders_of(pids), "the follower to end")


def test_a_later_worker_takes_a_snapshot_and_a_stranger_does_not(host, tmp_path):
    server, pids = server_on(host), host.home / ".lttng/cbtrace-start.pids"
    flags = "--flight=4M", "--snapshot-on=crashed", "-o", tmp_path
    host.cbtrace("start", "--pid", server.pid, *flags)
    stranger = host.service()
    stranger.order("work 1")
    stranger.child.send_signal(signal.SIGABRT)
    stranger.child.communicate()
    worker = spawn_followed(server, pids)
    server.order("work 10")
    os.kill(worker, signal.SIGABRT)
    wait_until((tmp_path / "snapshot-1/names.ini").exists, "the snapshot")
    notes = " ".join(report_of(tmp_path / "snapshot-1")["notes"])
    assert f"'crashed' held in process {worker} " in notes
    host.cbtrace("stop")
    wait_until(lambda: not holders_of(host.home / ".lttng/cbtrace"), "the helpers to end")


def test_a_forked_worker_is_reached_and_its_own_forks_are_passed_over(host):
    script = """import ctypes, os, sys
if not os.fork():
    ctypes.CDLL("libcuda.so.1").cuInit(0)
    if os.fork():
        print(os.getpid(), flush=True)
sys.stdin.read()"""
    with top_on(host):
        server = host.service(sys.executable, "-S", "-c", script)
        worker = int(server.child.stdout.readline())
        said = host.cbtrace("start", "--pid", server.pid).stdout
    assert f"reached process {worker} " in said and "cannot reach" not in said


def test_top_shows_old_and_new_workers(host):
    server = server_on(host)
    with top_on(host, "--pid", server.pid) as top:
        server.order("work 1")
        spawn_followed(server, next(host.home.glob("cbtrace-*/pids")))
        server.order("work 1")
        wait_until(lambda: "2 processes" in top.stdout.readline(), "both workers")


def test_a_flight_recorder_outlives_a_crash_and_takes_the_next_process(host):
    host.cbtrace("start", "--flight", "4M")
    for _ in range(2):
        service = host.service()
        service.order("work 10")
        service.child.send_signal(signal.SIGABRT)
        service.child.communicate()
    assert host.take("stop").totals == (20, 0, 20)
    assert not host.daemons()


def with_mounts(host, script):
    """A service in a mount namespace that the script sets up, and a way to run cbtrace there."""
    if run("unshare", "--mount", "mount", "-t", "tmpfs", "own", "/dev/shm").returncode != 0:
        pytest.skip("NOT TESTED: needs root with the right to make mount namespaces")
    script += f"; mount -t tmpfs -o size=64m own /dev/shm; LD_PRELOAD={PRELOAD} exec {SERVICE}"
    command = "unshare", "--mount", "sh", "-ec", script
    service = host.service(*command, env={"LD_PRELOAD": ""}, cwd=host.home)
    service.order("work 1")
    inside = "nsenter", "--mount", "--target", service.pid, CBTRACE
    return service, lambda *words: run(*inside, *words, env={"LTTNG_HOME": host.home})


def test_too_few_descriptors_fail_and_the_cure_works(host):
    script = "echo 0-127 >cpus; mount --bind cpus /sys/devices/system/cpu/possible; ulimit -Sn 1024"
    service, cbtrace = with_mounts(host, script)
    start = "start", "--flight", "4M", "-o", host.home / "trace"
    refused = cbtrace(*start)
    assert refused.returncode == 1
    advised = int(re.search(r"limit of 1024 open files.*--nofile=(\d+):", refused.stderr)[1])
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.prlimit(service.pid, resource.RLIMIT_NOFILE, (advised, hard))
    assert cbtrace(*start).returncode == 0
    service.order("work 10")
    assert "10 callbacks registered, 10 fired" in cbtrace("stop").stdout


def test_record_tells_of_too_few_descriptors_while_the_service_runs(tmp_path):
    script = """
        ulimit -Sn 1024; touch told
        { echo work 10; timeout 60 sh -c 'until grep -q unrecorded told; do sleep 0.1; done' &&
          cp told told-meanwhile; } | "$@" 2>told
    """
    ran = on_128_cpus(tmp_path, script, CBTRACE, "record", "--flight=4M", "-o", "trace", SERVICE)
    assert (ran.returncode, ran.stdout) == (0, "done\n"), ran.stderr
    cause = "a limit of 1024 open files left too few for the buffers of 128 CPUs. Raise it"
    assert f"runs on unrecorded: {cause}" in (tmp_path / "told-meanwhile").read_text()
    report = report_of(tmp_path / "trace/snapshot-1")
    (note,) = report["notes"]
    assert cause in note and report["events_lost"] == 0


def test_three_descriptors_for_each_cpu_must_fit_in_half_of_the_limit(host):
    cpus = int(re.findall(r"\d+", Path("/sys/devices/system/cpu/possible").read_text())[-1]) + 1
    script = f'ulimit -Sn {6 * cpus + 15}; exec "$0" start'
    ran = run("sh", "-c", script, CBTRACE, env={"LTTNG_HOME": host.home}, cwd=host.home)
    assert ran.returncode == 1 and "Raise it with `ulimit -n" in unwrapped(ran.stderr)


def test_buffers_fit_the_cgroup_of_the_service(host):
    script = """mount -t tmpfs own /sys/fs/cgroup; unit=/sys/fs/cgroup/slice; mkdir -p $unit/unit
        echo 0::/slice/unit >cgroup; mount --bind cgroup /proc/$$/cgroup
        echo max >$unit/unit/memory.max; echo 67108864 >$unit/memory.max
        echo anon 50331648 >$unit/memory.stat"""
    _, cbtrace = with_mounts(host, script)
    refused = cbtrace("start", "--flight", "32M", "-o", host.home / "trace")
    assert refused.returncode == 1
    assert "16.0 MiB is free" in unwrapped(refused.stderr)


@pytest.mark.parametrize("flags", [(), ("--flight=4M", "--snapshot-on=crashed")])
def test_sigterm_to_every_process_keeps_the_recording(tmp_path, flags):
    def tree(pid):
        return [pid, *(each for child in children_of(pid).values() for each in tree(child))]

    program = "sh", "-c", f"trap '' TERM; exec {SERVICE}"
    record = Service([CBTRACE, "record", *flags, "-o", tmp_path, "--", *program], None)
    record.order("work 10")
    unit = tree(record.pid)
    assert len(unit) >= 5
    for pid in unit:
        os.kill(pid, signal.SIGTERM)
    record.order("work 100")
    out, err = record.child.communicate(timeout=60)
    trace = tmp_path / "snapshot-1" if flags else tmp_path
    recorded = Recording(trace, record.child.returncode, out, err)
    assert (recorded.status, recorded.totals) == (0, (110, 0, 110))
    assert not recorded.report["incomplete" if flags else "unchecked"], err
