"""What cbtrace costs a loop, by switching its parts off and on within one process.

Processes differ by 2 to 3% among themselves, which hides anything less. While the parts are off,
the tracer's two threads and LTTng's daemons go on; `frameworks` measures those too.
"""

import math
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence

from bench.frameworks import LOOPS, SETTINGS, can_run
from bench.rig import ROOT, Command, Figure, Rig
from bench.turns import started

SECONDS_A_ROUND = 5.0
# What is shown, how the process runs, the parts to switch, and the share of time that it gets.
TRIALS = [
    ("the method's noise: nothing is switched", "idle", "", 0.5),
    ("slower with nothing recording", "idle", "calls heap", 1),
    ("slower under `--summary`", "summary", "calls heap", 1),
    ("slower under `record`", "record", "calls heap", 1),
    ("of that, all but the heap watch", "record", "calls", 0.5),
]


def place_of(rig: Rig, variable: str) -> str:
    listed = subprocess.run(["nm", rig.preload], capture_output=True, text=True, check=True)
    places = {line.split()[-1]: line.split()[0] for line in listed.stdout.splitlines()}
    return str(int(places[variable], 16))


def slowdown(times: Sequence[float]) -> str:
    """The mean over the pairs without the highest and lowest tenth, and its interval."""
    pairs = zip(times[::2], times[1::2], strict=True)
    logs = sorted(math.log(on / off) for off, on in pairs)
    cut = len(logs) // 10
    kept = logs[cut : len(logs) - cut]
    if len(kept) < 10:
        return f"too few turns: {len(logs)} pairs; ask for more rounds"
    winsorized = [kept[0]] * cut + kept + [kept[-1]] * cut
    margin = 2 * statistics.stdev(winsorized) * math.sqrt(len(logs)) / len(kept)
    percent = 100 * math.expm1(statistics.mean(kept))
    return f"{percent:+.2f}% ± {100 * margin:.2f} (95%, {len(logs)} pairs)"


def target_of(loop: str, process: str, parts: str) -> str:
    if not parts or (process, parts) == ("record", "calls"):
        return ""
    return "at most 1.5%" if (loop, process) == ("jax", "record") else "at most 0.5%"


def commands_of(rig: Rig, loop: str) -> dict[str, Command]:
    script = [sys.executable, "-B", "-m", "bench.programs.switched_loops", loop]
    places = place_of(rig, "preload"), place_of(rig, "hooks")
    program: Command = [
        *("env", *SETTINGS, f"PYTHONPATH={ROOT}", *script),
        *(rig.build / "bench/switches.so", rig.preload, *places),
    ]
    return {
        f"{loop} idle": rig.preloaded(program),
        f"{loop} summary": rig.recorded_apart(program, "--summary"),
        f"{loop} record": rig.recorded_apart(program),
    }


def measure(rig: Rig) -> Iterator[Figure]:
    loops = [loop for loop in LOOPS if can_run(rig, loop)]
    # All at once, as a framework takes long to start.
    commands = {name: each for loop in loops for name, each in commands_of(rig, loop).items()}
    with started(rig, commands) as contenders:
        for loop in loops:
            for what, process, parts, share in TRIALS:
                seconds = rig.rounds * share * SECONDS_A_ROUND
                times = contenders[f"{loop} {process}"].take_turn(f"{seconds} {parts}")
                if not parts:
                    step = f"{statistics.median(times):.0f} µs a step"
                    yield Figure(f"**{LOOPS[loop]}**", step, "")
                yield Figure(what, slowdown(times), target_of(loop, process, parts))
    for loop in LOOPS.keys() - {*loops, "ctypes"}:
        yield Figure(LOOPS[loop], f"not measured: needs a GPU and {loop}", "")
