"""Steps without a pause until its input ends, and answers each line after 100 more steps."""

import sys
import threading

import jax
import numpy as np

square = jax.jit(lambda matrix: matrix @ matrix)
results: set[tuple[int, float]] = set()
asked, answered, ending = threading.Event(), threading.Event(), threading.Event()


def loop() -> None:
    while not ending.is_set():
        wanted = asked.is_set()
        for step in range(100):
            on_device = jax.device_put(np.full((64, 64), step % 7, np.float32))  # @put
            results.add((step % 7, float(np.asarray(square(on_device)).sum())))  # @compute
        if wanted:
            asked.clear()
            answered.set()


worker = threading.Thread(target=loop, daemon=True)
worker.start()
for _ in sys.stdin:
    answered.clear()
    asked.set()
    if not answered.wait(120):
        sys.exit("the loop has stopped")
    print(jax.default_backend(), sorted(results), flush=True)
ending.set()
worker.join()
print(sorted(results))
