"""Whether the traced process's memory stays flat."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bench.rig import Command, Figure, Rig


def peak_private_kib(rig: Rig, command: Command) -> int:
    """Anonymous memory only: LTTng's buffers are shared, and of a fixed size."""
    child = rig.start(rig.recorded(["sh", "-c", 'echo $$; exec "$@"', "sh", *command]))
    assert child.stdout
    status, peak = Path(f"/proc/{int(child.stdout.readline())}/status"), 0
    with suppress(FileNotFoundError, ProcessLookupError):
        while found := re.search(r"RssAnon:\s*(\d+)", status.read_text()):
            peak = max(peak, int(found[1]))
            time.sleep(0.005)
    rig.finish(child)
    return peak


def graph_cycles(rig: Rig) -> Iterator[Figure]:
    program = rig.build / "tests/apps/graphs"
    few, many = (peak_private_kib(rig, [program, "cycles", str(n)]) for n in (10_000, 1_000_000))
    yield Figure(
        "peak private memory over 10,000 and 1,000,000 graph capture, update and destroy cycles",
        f"{few:,} KiB and {many:,} KiB",
        "flat",
    )
