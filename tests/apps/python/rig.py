"""CUDA through ctypes. Calls through `held` keep the GIL, and those through `cuda` release it."""

import ctypes

cuda = ctypes.CDLL("libcudart.so.13")
held = ctypes.PyDLL("libcudart.so.13")
HostFn = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


def drain():
    assert cuda.cudaDeviceSynchronize() == 0


drain()
