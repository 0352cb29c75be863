"""usage: jax_loop.py STEPS"""

import sys

import jax
import numpy as np

square = jax.jit(lambda matrix: matrix @ matrix)
total = 0.0
for step in range(int(sys.argv[1])):
    on_device = jax.device_put(np.full((64, 64), step % 7, np.float32))  # @put
    total += float(np.asarray(square(on_device))[0, 0])  # @compute
print(jax.default_backend(), total)
