/* The values that events carry, shared by the tracer that writes them and the analysis that reads
 * them. Stored traces hold these numbers: add to the lists, never renumber. */
#pragma once

#include <stdint.h>

/* Raised only when a reader of the format before would misread a trace. */
#define TRACE_FORMAT 1

/* Raised when the absence of an event starts to mean something. From 1, heartbeats come from a
 * thread that the program cannot block, static data is HEAP_STATIC, and an exit has a `scan`. */
#define TRACER_REVISION 1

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

/* What a registration's user_data is, as far as the heap watch can tell. */
enum heap_class {
    HEAP_NOT_WATCHED = 0,     /* the watch is off */
    HEAP_BLOCK = 1,           /* it points into a live block, which is watched from now on */
    HEAP_SHARED_BLOCK = 2,    /* the same, but an earlier registration had that block too */
    HEAP_NO_POINTER = 3,      /* null, or a small or negative integer */
    HEAP_ON_STACK = 4,        /* of the registering thread */
    HEAP_NOT_SEEN = 5,        /* from a private allocator, or a block from too long ago */
    HEAP_OTHER_ALLOCATOR = 6, /* the program's allocator can free unseen */
    HEAP_WATCH_FULL = 7,      /* a live block, but there is no room to watch it */
    HEAP_PYTHON = 8,          /* Python code passed it, and it is not followed */
    HEAP_STATIC = 9,          /* in an executable or a library */
    HEAP_FOLLOWED = 10,       /* Python's: each object in it that can leak has had a `follow` */
    HEAP_DOUBTED = 11,        /* a block from a pause of the watch; may be used or freed unseen */
    HEAP_MISSED = 12,         /* in no known block, while those from a pause are not all known */
};

/* What a Python object is to a callback. */
enum object_role {
    ROLE_ARGUMENT = 0, /* its argument, or a part of that */
    ROLE_CALLABLE = 1, /* what a binding calls, or a part of that */
    ROLE_THUNK = 2,    /* ctypes' */
};

/* How a Python object came to be freed. */
enum collect_manner {
    COLLECT_UNREFERENCED = 0, /* its last reference was dropped */
    COLLECT_IN_CYCLE = 1,     /* the garbage collector found it */
    COLLECT_AT_SHUTDOWN = 2,  /* the program held it until the interpreter cleared its modules */
};

enum scan_outcome {
    SCAN_DONE = 0,
    SCAN_TIMED_OUT = 1,
    SCAN_FAILED = 2,    /* it could not read /proc/self, or get memory */
    SCAN_SANITIZED = 3, /* none is made under a sanitizer's allocator */
};

enum block_reach {
    REACH_UNKNOWN = 0,
    REACH_LOST = 1, /* nothing points to it, or only other lost blocks do */
    REACH_KEPT = 2,
};

/* The kinds of memory that a block may own, in the order of the `owned` event's fields. */
enum owned_kind {
    OWNED_HEAP,
    OWNED_PINNED,
    OWNED_DEVICE, /* or managed */
    OWNED_KINDS,
};

enum owned_flag {
    OWNED_AT_LEAST = 1,     /* some pointers could not be followed */
    OWNED_CUDA_UNKNOWN = 2, /* the driver could not be asked about pinned and device memory */
};

#define UNKNOWN_AGE UINT64_MAX

enum exit_manner {
    EXIT_NORMAL = 0,    /* exit(), with every atexit handler and destructor done */
    EXIT_IMMEDIATE = 1, /* _exit(), quick_exit() or daemon(): none of them ran */
};

/* Ids of sites, modules and contexts start at 1. */
#define UNKNOWN_ID 0
