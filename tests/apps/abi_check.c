/* Compiles only if the tracer's own declarations of the driver agree with the toolkit's. */
#include "tracer/driver.h"
#include <cuda.h>

#define SAME(ours, theirs) _Static_assert((intptr_t)(ours) == (intptr_t)(theirs), #ours)
SAME(CAPTURE_NONE, CU_STREAM_CAPTURE_STATUS_NONE);
SAME(CAPTURE_MODE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME(sizeof(int), sizeof(CUresult));
SAME(sizeof(int), sizeof(CUdevice));
SAME(sizeof(int), sizeof(CUstreamCaptureStatus));
_Static_assert(__builtin_types_compatible_p(host_function *, CUhostFn), "host_function");

/* The names must exist. The numbers of their arguments are checked by test_exports.py. */
#define DECLARED(name, parameters) _Static_assert(sizeof &name, #name);
DRIVER_FUNCTIONS(DECLARED, DECLARED)
