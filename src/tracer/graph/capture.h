/* Stream capture. Call it without the lock. */
#pragma once

#include "tracepoints/facts.h"
#include "tracer/interface.h"

/* Forwards a cuLaunchHostFunc on a capturing stream, unchanged, and notes the node it made. */
int capture_host_function(struct call *call, struct registration_facts facts);
