/* The values that events carry, shared by the tracer that writes them and the analysis that reads
 * them. Stored traces hold these numbers: add to the lists, never renumber. */
#pragma once

#include <stdint.h>

/* Raised only when a reader of the format before would misread a trace. */
#define TRACE_FORMAT 1

enum callback_kind {
    KIND_HOST_FUNCTION = 0,   /* cuLaunchHostFunc: skipped once its context has failed */
    KIND_STREAM_CALLBACK = 1, /* cuStreamAddCallback: runs even then, and is handed the error */
    KIND_HOST_NODE = 2,       /* of a graph: runs once for each `launch` */
    KIND_USER_OBJECT = 3,     /* its destructor: runs when the last reference is gone */
};

/* Who holds references to a user object. */
enum holder_kind {
    HOLDER_PROGRAM = 0,
    HOLDER_GRAPH = 1,
    HOLDER_EXECUTABLE = 2,
};

#define UNKNOWN_AGE UINT64_MAX

enum exit_manner {
    EXIT_NORMAL = 0,    /* exit(), with every atexit handler and destructor done */
    EXIT_IMMEDIATE = 1, /* _exit(): none of them ran */
};

/* Ids of sites, modules and contexts start at 1. */
#define UNKNOWN_ID 0
