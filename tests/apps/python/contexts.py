"""usage: contexts.py LIBRARY"""

import ctypes
import sys

from rig import HostFn, cuda, drain

callback = HostFn(lambda data: None)
# Too large for Python's own allocator, so each is a block of malloc's. None is ever freed.
for _ in range(50):
    buffer = ctypes.create_string_buffer(4096)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(buffer))
    cuda.cudaLaunchHostFunc(None, callback, buffer)
library = ctypes.CDLL(sys.argv[1])
for _ in range(50):
    library.submit_leaky()  # @leaky
    library.submit_tidy()
drain()
