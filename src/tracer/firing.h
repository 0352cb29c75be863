/* The trampolines that the driver calls in place of the program's callbacks. Each takes a
 * `struct pending` and gives it back. They make no CUDA call and hold no lock while the callback
 * runs. */
#pragma once

#include "tracer/driver.h"

host_function fire_host_function;
stream_callback fire_stream_callback;
