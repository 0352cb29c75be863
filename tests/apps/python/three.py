from rig import HostFn, cuda, drain


class Loader:
    def done(self, data):  # @def-method
        print("method")


def submit():
    first = HostFn(lambda data: print("first"))  # @def-first
    second = HostFn(lambda data: print("second"))  # @def-second
    method = HostFn(Loader().done)
    for _ in range(2):
        cuda.cudaLaunchHostFunc(None, first, None)  # @first
        cuda.cudaLaunchHostFunc(None, second, None)  # @second
        cuda.cudaLaunchHostFunc(None, method, None)  # @method
    drain()


submit()  # @outer
