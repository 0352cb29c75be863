#!/usr/bin/python3
"""Prints, as CSV, how long the callbacks given to each CUDA function waited to fire."""

import sys
from collections import defaultdict

import bt2

HOST_FUNCTION, STREAM_CALLBACK = 0, 1
Key = tuple[int, int]  # a process's tag, and an id that is unique in that process


def latencies_by_api(trace: str) -> dict[str, list[int]]:
    api_of: dict[Key, str] = {}
    waiting: dict[Key, tuple[Key, int]] = {}
    by_site: dict[Key, list[int]] = defaultdict(list)

    for message in bt2.TraceCollectionMessageIterator(trace):
        if isinstance(
            message, bt2._DiscardedEventsMessageConst | bt2._DiscardedPacketsMessageConst
        ):
            print("Events were lost, so some callbacks are left out.", file=sys.stderr)
        if not isinstance(message, bt2._EventMessageConst):
            continue
        event, now = message.event, message.default_clock_snapshot.ns_from_origin
        if not event.name.startswith("cbtrace:"):
            continue
        process = int(event["process"])
        if event.name == "cbtrace:site":
            api_of[process, int(event["site"])] = str(event["api"])
        elif event.name == "cbtrace:register" and event["kind"] in (HOST_FUNCTION, STREAM_CALLBACK):
            waiting[process, int(event["id"])] = (process, int(event["site"])), now
        elif event.name == "cbtrace:reject":
            waiting.pop((process, int(event["id"])), None)
        elif event.name == "cbtrace:fire" and (process, int(event["id"])) in waiting:
            site, registered = waiting.pop((process, int(event["id"])))
            by_site[site].append(now - registered)

    # Only now: a site may be defined after its first use.
    by_api: dict[str, list[int]] = defaultdict(list)
    for site, latencies in by_site.items():
        by_api[api_of.get(site, "unknown")] += latencies
    return by_api


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: latency_by_api.py TRACE")
    try:
        by_api = latencies_by_api(sys.argv[1])
    except (bt2._Error, RuntimeError) as error:
        sys.exit(f"Cannot read {sys.argv[1]}; name a folder made by `cbtrace record`.\n{error}")
    print("api,fired,mean_ns,max_ns")
    for api, latencies in sorted(by_api.items()):
        print(api, len(latencies), sum(latencies) // len(latencies), max(latencies), sep=",")


if __name__ == "__main__":
    main()
