"""Registers from every kind of frame, and every kind of callable."""

import asyncio
import functools
import threading

from rig import HostFn, cuda, drain, held


def plain(*arguments):
    pass


def größe_函数(data):
    pass


class Counter:
    def __call__(self, data):
        pass


callback = HostFn(plain)


def in_thread():
    cuda.cudaLaunchHostFunc(None, callback, None)  # @thread


def generator():
    yield cuda.cudaLaunchHostFunc(None, callback, None)  # @generator
    yield cuda.cudaLaunchHostFunc(None, callback, None)  # @resumed


async def coroutine():
    await asyncio.sleep(0)
    cuda.cudaLaunchHostFunc(None, callback, None)  # @coroutine


def déposer(depth):
    if depth:
        return déposer(depth - 1)
    cuda.cudaLaunchHostFunc(None, callback, None)  # @deep


held.cudaLaunchHostFunc(None, callback, None)  # @held
cuda.cudaLaunchHostFunc(None, callback, None)  # @released
threads = [threading.Thread(target=in_thread) for _ in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
list(generator())
asyncio.run(coroutine())
déposer(200)
for _ in range(300):  # Often enough for the interpreter to specialise the call.
    cuda.cudaLaunchHostFunc(None, callback, None)  # @hot

kept = [HostFn(f) for f in (größe_函数, functools.partial(plain, 1), Counter(), [].append)]
cuda.cudaLaunchHostFunc(None, kept[0], None)  # @non-ascii
cuda.cudaLaunchHostFunc(None, kept[1], None)  # @partial
cuda.cudaLaunchHostFunc(None, kept[2], None)  # @object
cuda.cudaLaunchHostFunc(None, kept[3], None)  # @built-in
drain()
