"""Frees code objects and closures, and makes others. Prints how many addresses were reused."""

import ctypes
import gc

from rig import HostFn, cuda, drain

ROUNDS = 20
SOURCE = """\
def job_{0}(data): pass
closure = HostFn(job_{0})
cuda.cudaLaunchHostFunc(None, closure, None)
"""

codes, closures = set(), set()
for number in range(ROUNDS):
    # The names differ only far from their ends.
    code = compile(SOURCE.format(number), f"/{number:02}/é函🐍/generated.py", "exec")
    scope = {"HostFn": HostFn, "cuda": cuda}
    exec(code, scope)
    drain()
    codes.add(id(code))
    closures.add(ctypes.cast(scope["closure"], ctypes.c_void_p).value)
    del code, scope
    gc.collect()


def even(data):
    pass


def odd(data):
    pass


for function in [even, odd] * 5:
    closure = HostFn(function)
    cuda.cudaLaunchHostFunc(None, closure, None)  # @remade
    drain()
    del closure
print(ROUNDS - len(codes), ROUNDS - len(closures))
