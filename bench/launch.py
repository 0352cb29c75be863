"""What the guard before every driver function adds to a kernel launch."""

import statistics
from collections.abc import Iterator, Sequence

from bench.rig import Figure, Rig, spread

TARGET = "at most 0.5%"


def percents(values: Sequence[float]) -> str:
    return f"{statistics.median(values):+.2f}% ({min(values):+.2f} to {max(values):+.2f})"


def measure(rig: Rig) -> Iterator[Figure]:
    program = [rig.build / "bench/kernel-launches"]
    within: dict[bool, list[float]] = {False: [], True: []}

    def read(output: str) -> float:
        nanoseconds, percent, guarded = output.split()
        within[guarded == "1"].append(float(percent))
        return float(nanoseconds)

    times = rig.interleave({"bare": program, "recorded": rig.recorded(program)}, read)
    if len(within[True]) != rig.rounds:
        raise SystemExit("launch: dlsym did not hand out a guard in just the recorded processes")
    between = [100 * (a / b - 1) for a, b in zip(times["recorded"], times["bare"], strict=True)]
    yield Figure("a kernel launch, untraced", spread(times["bare"], "ns"), "")
    yield Figure("added to it while recording, between processes", percents(between), TARGET)
    yield Figure("added by the guard, within one process", percents(within[True]), TARGET)
    yield Figure("that method's noise: the same with no guard", percents(within[False]), "")
