"""Registers machine code that is no ctypes closure, and then unmaps what lies beside it."""

import ctypes
import mmap
import platform

cuda, libc = ctypes.CDLL("libcudart.so.13"), ctypes.CDLL(None)
RETURN = b"\xc3" if platform.machine() == "x86_64" else b"\xc0\x03\x5f\xd6"
SIZE = 1 << 18
pages = mmap.mmap(-1, SIZE, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
pages.write(RETURN)
code = ctypes.addressof(ctypes.c_char.from_buffer(pages))
for _ in range(2):
    assert cuda.cudaLaunchHostFunc(None, ctypes.c_void_p(code), None) == 0
    assert cuda.cudaDeviceSynchronize() == 0
    libc.mprotect(ctypes.c_void_p(code + mmap.PAGESIZE), SIZE - mmap.PAGESIZE, 0)
