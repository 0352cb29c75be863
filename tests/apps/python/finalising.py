"""usage: finalising.py LIBRARY. A daemon thread registers until after the interpreter is gone."""

import ctypes
import sys
import threading

from rig import drain

library = ctypes.CDLL(sys.argv[1])


def daemon():
    library.submit_until_exit()


threading.Thread(target=daemon, daemon=True).start()
library.await_submissions()
drain()
print("done")
