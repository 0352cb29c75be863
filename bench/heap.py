"""What the heap watch adds to a malloc/free pair."""

from collections.abc import Iterator

from bench.rig import Figure, Rig, spread


def measure(rig: Rig) -> Iterator[Figure]:
    program = [rig.build / "bench/malloc-pairs"]
    times = rig.interleave(
        {"bare": program, "idle": rig.preloaded(program), "recorded": rig.recorded(program)}
    )
    yield Figure("a `malloc`/`free` pair, untraced", spread(times["bare"], "ns"), "")
    for name, what, target in ("recorded", "while recording", 5), ("idle", "nothing recording", 2):
        added = [traced - bare for traced, bare in zip(times[name], times["bare"], strict=True)]
        yield Figure(f"added to it, {what}", spread(added, "ns"), f"at most {target} ns")
