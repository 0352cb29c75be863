/* The start and end of every call into the driver, from any thread.
 *
 * One lock guards all of the driver's state. The functions in the other headers of this folder
 * expect it held; it is never held while the program's own code runs. */
#pragma once
#define SIM_PLAIN_NAMES
#include <cuda.h>
#include <pthread.h>
#include <stdbool.h>

extern pthread_mutex_t driver_lock;
/* Set while a thread runs a callback or a destructor of the program. */
extern _Thread_local bool inside_callback;
/* Set once the process is exiting: no more work starts. */
extern bool driver_unloaded;

CUresult call_enter(bool allowed_in_callback);
void call_leave(const CUresult *refusal);

/* Returns if the driver cannot be called now, else holds the lock to the end of the function. */
#define ENTER() ENTER_AS(false)
/* The same, for the few calls that the real driver also answers inside a callback. */
#define ENTER_ANYWHERE() ENTER_AS(true)
#define ENTER_AS(allowed)                                                                          \
    __attribute__((cleanup(call_leave))) const CUresult refusal = call_enter(allowed);             \
    if (refusal)                                                                                   \
    return refusal

#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult failure = (call);                                                                 \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

#define REQUIRE(condition) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE)

/* Defines name_ptsz, in which a null `stream` is the per-thread one. */
#define PER_THREAD_FORM(name, params, args)                                                        \
    CUresult name##_ptsz params {                                                                  \
        stream = stream ? stream : CU_STREAM_PER_THREAD;                                           \
        return name args;                                                                          \
    }

/* Bookkeeping that cannot be allocated aborts the process. driver_new zeroes; the caller frees. */
void *driver_new(size_t size);
void *driver_resize(void *block, size_t size);
