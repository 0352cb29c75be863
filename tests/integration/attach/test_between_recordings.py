"""What a process does while nothing records leads to no accusation afterwards."""

from harness import APPS, events_of, finish, wait_until
from marks import lost, needs_libc_heap, verdicts
from plain_lttng import found, order, running


@needs_libc_heap
def test_old_blocks_are_forgotten_in_locked_memory_too(host):
    service = host.service(APPS / "between", "locked")
    service.order("reuse")
    host.cbtrace("start")
    wait_until(lambda: events_of(host.take("snapshot").trace, "heartbeat"), "the heap watch")
    service.order("submit", "free", "control")
    assert finish(service.child).returncode == 0
    assert verdicts(host.take("stop")) == {"control": lost(10, 6000)}


def test_a_pause_between_two_heartbeats_is_noticed(session):
    def has_beaten():
        session.lttng("rotate")
        return events_of(session.trace, "heartbeat")

    session.begin()
    with running(session, APPS / "between") as service:
        order(service, "allocate", "submit")
        wait_until(has_beaten, "a heartbeat")
        session.lttng("disable-channel", "-u", "events")
        order(service, "free")
        session.lttng("enable-channel", "-u", "events")
        assert finish(service).returncode == 0
    report = session.end()
    assert report["totals"]["fired"] == 10
    assert found(report) == []
