"""What the heap watch adds to a malloc/free pair, and what the end of its pause takes."""

from collections.abc import Iterator

from bench.rig import Figure, Rig, spread
from bench.turns import take_turns


def measure(rig: Rig) -> Iterator[Figure]:
    program = [rig.build / "bench/malloc-pairs"]
    ways = {
        "bare": program,
        "idle": rig.preloaded(program),
        "recorded": rig.recorded_apart(program),
        "paused": rig.recorded_apart([*program, "no-callbacks"]),
    }
    rounds = [take_turns(rig, ways, 100) for _ in range(rig.rounds)]
    yield Figure("**a `malloc`/`free` pair**", spread([r["bare"][0] for r in rounds], "ns"), "")
    for name, what, target in [
        ("recorded", "by `record`", 5),
        ("paused", "by `record`, to a process without callbacks", 2),
        ("idle", "with nothing recording", 2),
    ]:
        added = [each[name][0] - each["bare"][0] for each in rounds]
        yield Figure(f"added {what}", spread(added, "ns"), f"at most {target} ns")
    waits = rig.interleave({"late": rig.recorded_apart([rig.build / "bench/late-callback"])})
    yield Figure("the end of a pause, with a million blocks", spread(waits["late"], "ms"), "")
