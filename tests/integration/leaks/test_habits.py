"""Random healthy programs are never accused, and the same with one planted leak always are.

tests/apps/leaks/habits.cpp plays them. CBTRACE_SEEDS=N tries N programs for each ending and
allocator.
"""

import os
import random
import signal

import pytest
from harness import APPS, PRELOAD, also_on_gpu
from marks import library, mark_of, needs_libc_heap, preloading, seeds, under
from services import new_host

pytestmark = also_on_gpu

SIZES = {
    "prompt": (0, 0),
    "pool": (1, 60),
    "free_list": (10, 200),
    "cache": (5, 40),
    "batch": (5, 30),
    "counted": (0, 0),
}
NEVER_FULL = 10**6
CASES = [
    under(allocator, seed, ending)
    for allocator, seed in seeds(2)
    for ending in ("return", "exit", "signal", "snapshot")
    # The last two take ten seconds each, and depend little on the allocator.
    if allocator == "glibc" or ending in ("return", "exit") or "CBTRACE_SEEDS" in os.environ
]


def arguments(seed, ending, leaky):
    """Those of the program, and the habit that leaks."""
    dice = random.Random(f"{seed} {ending}")
    runs_on = ending in ("signal", "snapshot")
    threads = [["integers", dice.randrange(500), 0]]
    for habit in dice.sample(list(SIZES), dice.randint(3, len(SIZES))):
        # A service is also stopped before its first batch is full.
        waits = runs_on and habit == "batch" and dice.random() < 0.5
        threads.append([habit, NEVER_FULL if waits else dice.randint(*SIZES[habit]), 0])
    culprit, one_in = dice.choice(threads[1:]), dice.choice([1, 3, 10])
    culprit[2] = one_in if leaky else 0
    pace = (10**6, 2000) if runs_on else (600, 0)
    return [ending, *pace, *(word for thread in threads for word in thread)], culprit[0]


def snapshot_of(words, allocator):
    env = {"CBTRACE_HEAP": 1, "LD_PRELOAD": f"{library(allocator)} {PRELOAD}"}
    with new_host() as host:
        service = host.service(APPS / "habits", *words, env=env)
        assert service.child.stdout.readline() == "ready\n"
        host.cbtrace("start", "-o", "trace")
        assert service.order("go") == "loaded\n"
        recording = host.take("snapshot")
        assert recording.report  # while the folder exists
        return recording


@needs_libc_heap
@pytest.mark.parametrize("leaky", [False, True], ids=["healthy", "leaky"])
@pytest.mark.parametrize(("allocator", "seed", "ending"), CASES)
def test_only_the_planted_leak_is_accused(record, allocator, seed, ending, leaky):
    words, culprit = arguments(seed, ending, leaky)
    status = 128 + signal.SIGTERM if ending == "signal" else 0
    recording = (
        snapshot_of(words, allocator)
        if ending == "snapshot"
        else record("habits", *words, status=status, env=preloading(allocator))
    )
    assert recording.report["events_lost"] == 0
    found = [
        (mark_of(each["site"]), each["kind"], each["severity"])
        for each in recording.report["findings"]
        # The signal may find callbacks pending, and a busy machine may delay them.
        if each["cause"] != "process-killed" and each["kind"] != "blocks-others"
    ]
    verdict = ("not-freed", "error") if ending in ("return", "exit") else ("growing", "warning")
    assert found == [(culprit, *verdict)] * leaky, words
