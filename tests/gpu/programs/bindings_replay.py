"""Captures cudaLaunchHostFunc and launches it twice. cuda-bindings frees its record of the
callback at the first run, so the second one crashes."""

import ctypes
import resource

from cuda.bindings import runtime


@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def on_host(data):
    ctypes.c_int.from_address(data).value += 1


def ok(result):
    assert int(result[0]) == 0, result
    return result[-1]


resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
runs = ctypes.c_int()
function = runtime.cudaHostFn_t(ctypes.cast(on_host, ctypes.c_void_p).value)
queue = ok(runtime.cudaStreamCreate())
ok(runtime.cudaStreamBeginCapture(queue, runtime.cudaStreamCaptureMode.cudaStreamCaptureModeGlobal))
ok(runtime.cudaLaunchHostFunc(queue, function, ctypes.addressof(runs)))
executable = ok(runtime.cudaGraphInstantiate(ok(runtime.cudaStreamEndCapture(queue)), 0))
for _ in range(2):
    ok(runtime.cudaGraphLaunch(executable, queue))
    ok(runtime.cudaStreamSynchronize(queue))
    print(runs.value, flush=True)
