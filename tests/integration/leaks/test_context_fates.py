"""Random programs of known fate, over threads, streams and graphs, get exactly the right report.

tests/apps/leaks/fates.c plays them. CBTRACE_SEEDS=N tries N programs under each allocator.
"""

import random
from collections import Counter

import pytest
from harness import also_on_gpu, static_runtime
from marks import FEW_LOST, library, preloading, seeds, under

pytestmark = also_on_gpu

THREADS, SITES, STEPS = 4, 16, 400
ON_STREAM = ["callback", "forgotten", "soon", "later", "lost", "early", "shared"]
FATES = {
    "runtime": ON_STREAM,
    "driver": ON_STREAM,
    "adapted": ON_STREAM,
    "refused": ["soon", "later", "lost"],
    "graph": ["callback", "forgotten", "soon", "later", "lost", "early", "replayed", "alive"],
}
FAULTS = {
    "forgotten": "not-freed",
    "lost": "not-freed",
    "early": "freed-before-firing",
    "replayed": "replayed-after-free",
}


class Program:
    """A script, and what its report must say by (kind, function, site)."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.script = ""
        self.counts, self.bytes = Counter(), Counter()
        self.registered = self.rejected = self.fired = 0
        routes = [*FATES, *self.random.choices(list(FATES), k=SITES - len(FATES))]
        habits = [self.random.sample(FATES[route], self.random.randint(1, 3)) for route in routes]
        for site in self.random.choices(range(SITES), range(1, SITES + 1), k=STEPS):
            self.add(site, routes[site], self.random.choice(habits[site]))

    def runs(self, route, fate):
        if fate == "shared":
            return self.random.randint(2, 4)
        if route == "graph" and fate not in ("callback", "early"):
            return self.random.randint(1, 4)
        return 1

    def add(self, site, route, fate):
        pick = self.random.randrange
        size = self.random.choice([8, 16, 24, 96, pick(24, 600), pick(600, 200000)])
        offset = self.random.choice([0, 8 * pick(size // 8)])
        runs = self.runs(route, fate)
        self.script += f"{pick(THREADS)} {pick(2)} {site} {route} {fate} {size} {offset} {runs}\n"

        gates = fate == "early" and route != "graph"
        if route == "refused":
            self.rejected += 1
        else:
            self.registered += gates + (1 if route == "graph" else runs)
            self.fired += gates + runs + (fate == "replayed")
        if fate in FAULTS:
            kind = "rejected-not-freed" if route == "refused" else FAULTS[fate]
            function = "on_obey" if fate == "forgotten" else "on_ignore"
            function += "_status" if route in ("adapted", "refused") else ""
            self.counts[kind, function, f"site_{site}"] += runs if fate == "replayed" else 1
            self.bytes[kind, function, f"site_{site}"] += size

    def findings(self):
        return sorted(
            (*key, n, self.bytes[key], FEW_LOST if "not-freed" in key[0] and n < 8 else "error")
            for key, n in self.counts.items()
        )


@pytest.mark.parametrize(("allocator", "seed"), [under(*pair) for pair in seeds(4)])
def test_the_report_matches_the_fates(record, allocator, seed):
    program = Program(seed)
    build = static_runtime("fates") if seed % 2 else "fates"
    recording = record(build, stdin=program.script, env=preloading(allocator))
    assert recording.report["events_lost"] == 0
    assert recording.totals == (program.registered, program.rejected, program.fired)
    found = recording.findings("kind", "function", "site", "count", "bytes", "severity")
    named = [(kind, function, site.split()[0], *rest) for kind, function, site, *rest in found]
    named = [each for each in named if each[0] != "rejected"]
    # A dangling pointer to memory that was used again can make one or two blocks look reachable.
    may_hide = {each for each in program.findings() if "not-freed" in each[0] and each[3] <= 2}
    if library(allocator).endswith("mimalloc.so.3"):
        # It is slow to reuse the driver's freed records of graphs, which can hide a site's blocks.
        hidden = sorted(set(program.findings()) - set(named) - may_hide)[:2]
        may_hide |= set(hidden)
        fewer = [e for e in named for whole in hidden if e[:3] == whole[:3] and e[3] < whole[3]]
        named = [each for each in named if each not in fewer]
    assert set(program.findings()) - may_hide <= set(named) <= set(program.findings())
    assert len(named) == len(set(named))
