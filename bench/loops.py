"""usage: loops.py jax|torch. Prints the median microseconds of a step."""

import importlib
import statistics
import sys
import time
from collections.abc import Callable


def jax_step() -> Callable[[], object]:
    jax, numpy = importlib.import_module("jax"), importlib.import_module("numpy")
    square = jax.jit(lambda matrix: matrix @ matrix)
    matrix = numpy.ones((512, 512), numpy.float32)
    return lambda: numpy.asarray(square(jax.device_put(matrix)))


def torch_step() -> Callable[[], object]:
    torch = importlib.import_module("torch")
    layers = [layer for _ in range(4) for layer in (torch.nn.Linear(512, 512), torch.nn.ReLU())]
    model, batch = torch.nn.Sequential(*layers).cuda(), torch.randn(256, 512, device="cuda")
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

    def step() -> object:
        optimizer.zero_grad()
        loss = model(batch).square().mean()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def main() -> None:
    step = {"jax": jax_step, "torch": torch_step}[sys.argv[1]]()
    times = []
    for _ in range(1200):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    print(1e6 * statistics.median(times[200:]))


if __name__ == "__main__":
    main()
