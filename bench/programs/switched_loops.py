"""Times a loop of loops.py with parts of cbtrace switched off and on, in turns.

usage: switched_loops.py LOOP SWITCHES.so PRELOAD PLACE_OF_PRELOAD PLACE_OF_HOOKS

A line of input is "SECONDS [calls] [heap]". The answer is "cost", and then for each pair of turns
the microseconds of a step with those parts off, and on.
"""

import ctypes
import random
import sys
import time
from collections.abc import Callable

from bench.programs.loops import warm_step

TIMED_STEPS = 2  # the shorter a turn, the less the machine's speed changes within a pair


def take_turn(
    step: Callable[[], object], switches: ctypes.CDLL, parts: list[str], on: bool
) -> float:
    for part in parts:
        switches[f"switch_{part}"](on)
    step()  # not timed: it finishes what the other turn has left to the framework's threads
    start = time.perf_counter()
    for _ in range(TIMED_STEPS):
        step()
    return 1e6 * (time.perf_counter() - start) / TIMED_STEPS


def main() -> None:
    loop, library, preload, *places = sys.argv[1:]
    step, switches = warm_step(loop), ctypes.CDLL(library)
    switches.switches_start.restype = ctypes.c_bool
    offsets = [ctypes.c_size_t(int(place)) for place in places]
    for line in sys.stdin:
        if not switches.switches_start(preload.encode(), *offsets):
            raise SystemExit(f"{preload} is not tracing this process, or is of another build")
        seconds, *parts = line.split() or ["0"]
        times: list[float] = []
        end = time.monotonic() + float(seconds)
        while time.monotonic() < end:
            order = random.sample([False, True], 2)
            taken = {on: take_turn(step, switches, parts, on) for on in order}
            times += taken[False], taken[True]
        take_turn(step, switches, parts, True)
        print("cost", *times, flush=True)


main()
