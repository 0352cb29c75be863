"""What tracing adds to registering and firing a callback, beside CUPTI and Nsight Systems."""

import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field

from bench import peers
from bench.rig import Command, Figure, Rig, spread


@dataclass
class Times:
    registering: list[float] = field(default_factory=list)
    firing: list[float] = field(default_factory=list)


def race(rig: Rig, contenders: dict[str, Command | None]) -> dict[str, Times]:
    """What each adds to the untraced run of the same round. One that cannot run is left out."""
    times = {name: Times() for name, command in contenders.items() if command}
    for _ in range(rig.rounds):
        for name in list(times):
            found = re.search(r"cost (\S+) (\S+)", rig.finish(rig.start(contenders[name] or [])))
            if found:
                times[name].registering.append(float(found[1]))
                times[name].firing.append(float(found[2]))
            else:
                del times[name]
    bare = times["untraced"]
    return {"untraced": bare} | {
        name: Times(
            [a - b for a, b in zip(traced.registering, bare.registering, strict=True)],
            [a - b for a, b in zip(traced.firing, bare.firing, strict=True)],
        )
        for name, traced in times.items()
        if name != "untraced"
    }


def ratio(ours: list[float], theirs: list[float]) -> str:
    return f"{statistics.median(ours) / statistics.median(theirs):.2f}x"


def against_peers(added: dict[str, Times], name: str) -> str:
    ours = added[name].registering
    ratios = [
        f"{ratio(ours, added[peer].registering)} {peer}"
        for peer in ("CUPTI", "Nsight Systems")
        if peer in added
    ]
    return "; ".join([spread(ours, "ns"), *ratios])


def two_bare_events(rig: Rig) -> list[float]:
    bundled = rig.preload.parent / "cbtrace/libraries"
    program: Command = ["env", f"LD_LIBRARY_PATH={bundled}", rig.build / "bench/bare-events"]
    return rig.interleave({"events": rig.recorded(program)})["events"]


def held(rig: Rig) -> Iterator[Figure]:
    program: Command = [rig.build / "bench/callback-cost", "held"]
    added = race(
        rig,
        {
            "untraced": program,
            "recorded": rig.recorded(program),
            "sampled": rig.recorded(program, "--sample", "100"),
            "idle": rig.preloaded(program),
            "CUPTI": peers.cupti(rig, program),
            "Nsight Systems": peers.nsight_systems(rig, program),
        },
    )
    yield Figure(
        "a registration, held queue, untraced", spread(added["untraced"].registering, "ns"), ""
    )
    for peer in "CUPTI", "Nsight Systems":
        shown = spread(added[peer].registering, "ns") if peer in added else "could not be run here"
        yield Figure(f"added by {peer}", shown, "")
    yield Figure("added by `record`", against_peers(added, "recorded"), "at most 1.0x each")
    yield Figure("added by `--sample 100`", against_peers(added, "sampled"), "at most 0.35x CUPTI")

    events, firing = two_bare_events(rig), added["recorded"].firing
    yield Figure("a firing, untraced", spread(added["untraced"].firing, "ns"), "")
    yield Figure("two bare LTTng events", spread(events, "ns"), "")
    shown = f"{spread(firing, 'ns')}; {ratio(firing, events)} those"
    yield Figure("added to a firing by `record`", shown, "at most 1.25x")
    idle = [a + b for a, b in zip(added["idle"].registering, added["idle"].firing, strict=True)]
    yield Figure("added to a callback, nothing recording", spread(idle, "ns"), "at most 60 ns")

    eight = [*program, "8"]
    crowded = race(rig, {"untraced": eight, "recorded": rig.recorded(eight)})[
        "recorded"
    ].registering
    shown = f"{spread(crowded, 'ns')}; {ratio(crowded, added['recorded'].registering)} one thread"
    yield Figure("added to a registration, 8 threads", shown, "at most 1.5x")


def free_running(rig: Rig) -> Iterator[Figure]:
    program: Command = [rig.build / "bench/callback-cost", "free"]
    added = race(
        rig,
        {
            "untraced": program,
            "recorded": rig.recorded(program),
            "CUPTI": peers.cupti(rig, program),
        },
    )
    yield Figure(
        "a registration, free-running queue, untraced",
        spread(added["untraced"].registering, "ns"),
        "",
    )
    if "CUPTI" in added:
        yield Figure("added by CUPTI", spread(added["CUPTI"].registering, "ns"), "")
    yield Figure("added by `record`", against_peers(added, "recorded"), "at most 1.0x")
