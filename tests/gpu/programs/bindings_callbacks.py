"""A ctypes function, with a struct as user_data, through all four functions."""

import ctypes

from cuda.bindings import driver, runtime


class Tally(ctypes.Structure):
    _fields_ = [("host", ctypes.c_int), ("stream", ctypes.c_int)]


@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def on_host(data):
    Tally.from_address(data).host += 1


@ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
def on_stream(stream, status, data):
    Tally.from_address(data).stream += 1


def ok(result):
    assert int(result[0]) == 0, result
    return result[-1]


tally = Tally()
data = ctypes.addressof(tally)
host, callback = (ctypes.cast(f, ctypes.c_void_p).value for f in (on_host, on_stream))
queue = ok(runtime.cudaStreamCreate())
for _ in range(10):
    ok(runtime.cudaLaunchHostFunc(queue, runtime.cudaHostFn_t(host), data))  # @runtime-host
    adapted = runtime.cudaStreamCallback_t(callback)
    ok(runtime.cudaStreamAddCallback(queue, adapted, data, 0))  # @runtime-stream
    ok(driver.cuLaunchHostFunc(queue, driver.CUhostFn(host), data))  # @driver-host
    direct = driver.CUstreamCallback(callback)
    ok(driver.cuStreamAddCallback(queue, direct, data, 0))  # @driver-stream
ok(runtime.cudaStreamSynchronize(queue))
print(tally.host, tally.stream)
