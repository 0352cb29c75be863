/* Finds the function that a linked call would have reached without this library. That depends on
 * the caller: each Python extension may have its own runtime, opened RTLD_LOCAL.
 * Any thread may call it. */
#pragma once

#include "tracer/interface.h"

struct import {
    const char *name;
    const char *version; /* NULL for an unversioned call */
    struct route *_Atomic routes;
};

/* NULL if no module defines it. Leaves dlerror as it was. */
entry_point *route_find(struct import *import, const void *caller);

/* The definition in the global scope, which every caller gets; else NULL. Makes dl calls. */
void *route_global(const struct import *import);

/* False if some module's calls go elsewhere, such as to a stub of its own that asks for `real`. */
bool route_all_lead_to(const struct import *import, const void *real);
