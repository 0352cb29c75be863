"""gpu_wait_ns against the program's own measurement. It needs the GPU to itself."""

SECONDS_BETWEEN = 60


def test_accuracy_of_gpu_wait_at_the_start_and_after_a_minute(record):
    recording = record("known-waits", SECONDS_BETWEEN, flags=["--gpu-wait", "all"], timeout=300)
    lines = [line.split() for line in recording.stdout.splitlines()]
    assert len(lines) == 10
    wrong = []
    print("when, kernel µs   program µs   cbtrace µs   difference   allowed   error bound ns")
    for function, rounds, median in lines:
        row = recording.row(function)
        own, reported = int(median) / 1000, row["gpu_wait_ns"]["p50"] / 1000
        allowed = max(20, own / 100)
        print(
            f"{function:15} {own:12.1f} {reported:12.1f} {reported - own:+12.1f} {allowed:9.1f}",
            f"  {row['split_error_ns']}",
        )
        if abs(reported - own) > allowed or row["gpu_wait_ns"]["count"] != int(rounds):
            wrong.append(function)
    assert wrong == []
