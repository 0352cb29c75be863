/* How the runtime's public functions are made, and their way to the driver. Any thread may call.
 *
 * The tracer recognises a stripped runtime by the shape of the real one, which these macros keep:
 * an entry has its own frame, takes the address of its own name, and calls an inner function, which
 * calls the driver. The build turns tail calls off. */
#pragma once
#define SIM_PLAIN_NAMES
#include <cuda.h>
#include <cuda_runtime_api.h>

struct driver {
#define ENTRY(name, since, symbol, per_thread_symbol) __typeof__(symbol) *symbol;
#include "../entries.def"
#undef ENTRY
};

/* One table for each meaning of the null stream. Constant once cudart_load_driver has succeeded. */
enum {
    LEGACY,
    PER_THREAD
};
extern struct driver cudart_drivers[2];

CUresult cudart_load_driver(void);
/* Also makes the primary context current, unless the thread has a context already. */
CUresult cudart_attach_context(void);

CUresult cudart_get_device(int *device);
CUresult cudart_set_device(int device);
CUresult cudart_reset_device(void);

/* Notes the thread's last error. The name must be a literal. */
cudaError_t cudart_finish(const char *name, CUresult result);

#if __has_attribute(noipa)
#define OWN_FRAME __attribute__((noipa))
#else
#define OWN_FRAME __attribute__((noinline))
#endif
#define PART_OF_INNER static inline __attribute__((always_inline))

/* The expression may use the parameters, and the driver's functions through `cu`. */
#define DEFINE_ENTRY(name, prepare, table, params, args, expression)                               \
    OWN_FRAME static CUresult name##_inner params {                                                \
        __attribute__((unused)) const struct driver *cu = &cudart_drivers[table];                  \
        CUresult unready = prepare();                                                              \
        return unready ? unready : (expression);                                                   \
    }                                                                                              \
    OWN_FRAME cudaError_t name params {                                                            \
        return cudart_finish(#name, name##_inner args);                                            \
    }

#define DRIVER_ENTRY(name, ...) DEFINE_ENTRY(name, cudart_load_driver, LEGACY, __VA_ARGS__)
#define CONTEXT_ENTRY(name, ...) DEFINE_ENTRY(name, cudart_attach_context, LEGACY, __VA_ARGS__)
#define STREAM_ENTRY(name, suffix, ...)                                                            \
    CONTEXT_ENTRY(name, __VA_ARGS__)                                                               \
    DEFINE_ENTRY(name##suffix, cudart_attach_context, PER_THREAD, __VA_ARGS__)
