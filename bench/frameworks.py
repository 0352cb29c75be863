"""How much slower a JAX step loop and a PyTorch training loop are while recorded."""

import importlib.util
import math
import statistics
import sys
from collections.abc import Iterator

from bench.rig import ROOT, Command, Figure, Rig

# Student's t for 95%, by degrees of freedom from 1. The last serves, a little wide, for more.
STUDENT = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26]


def interval(values: list[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:+.1f}%, from one round"
    factor = STUDENT[min(len(values) - 2, len(STUDENT) - 1)]
    margin = factor * statistics.stdev(values) / math.sqrt(len(values))
    return f"{statistics.mean(values):+.1f}% ± {margin:.1f} (95%)"


def measure(rig: Rig) -> Iterator[Figure]:
    for module, what in ("jax", "a JAX step loop"), ("torch", "a PyTorch eager training loop"):
        if not (rig.gpu and importlib.util.find_spec(module)):
            yield Figure(what, f"not measured: needs a GPU and {module}", "at most 1% slower")
            continue
        program: Command = [sys.executable, ROOT / "bench/loops.py", module]
        times = rig.interleave({"bare": program, "recorded": rig.recorded(program)})
        slower = [100 * (a / b - 1) for a, b in zip(times["recorded"], times["bare"], strict=True)]
        step = f"{statistics.median(times['bare']):.0f} µs a step"
        yield Figure(f"{what}, {step}", interval(slower), "at most 1% slower")
