/* Finds the driver as the real runtime does, and keeps a context current on each thread. */
#include "entry.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    MAX_DEVICES = 64
};

struct driver cudart_drivers[2];
static const struct driver *const cu = &cudart_drivers[LEGACY];
static CUresult load_result;

/* The primary contexts that this runtime has retained and not reset since. */
static _Atomic(CUcontext) primaries[MAX_DEVICES];
static _Atomic(CUcontext) awaiting_revival[MAX_DEVICES];
static atomic_bool ever_reset;

static void ask(__typeof__(cuGetProcAddress_v2) *get, const char *name, int version, void *legacy,
                void *per_thread) {
    if (version > CUDART_VERSION)
        return;
    get(name, legacy, version, CU_GET_PROC_ADDRESS_DEFAULT, NULL);
    get(name, per_thread, version, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, NULL);
}

static void load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    __typeof__(cuGetProcAddress_v2) *get = library ? dlsym(library, "cuGetProcAddress_v2") : NULL;
    if (get) {
#define ENTRY(name, since, symbol, per_thread_symbol)                                              \
    ask(get, #name, since, &cudart_drivers[LEGACY].symbol, &cudart_drivers[PER_THREAD].symbol);
#include "../entries.def"
#undef ENTRY
    }
    load_result = cu->cuInit ? cu->cuInit(0) : (CUresult)cudaErrorInsufficientDriver;
}

CUresult cudart_load_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return load_result;
}

CUresult cudart_set_device(int device) {
    if (device < 0 || device >= MAX_DEVICES)
        return CUDA_ERROR_INVALID_DEVICE;
    CUcontext context = primaries[device];
    if (!context) {
        CUresult error = cu->cuDevicePrimaryCtxRetain(&context, device);
        if (error)
            return error;
        primaries[device] = context;
        awaiting_revival[device] = NULL;
    }
    return cu->cuCtxSetCurrent(context);
}

CUresult cudart_attach_context(void) {
    CUcontext context;
    CUresult error = cudart_load_driver();
    if (error)
        return error;
    error = cu->cuCtxGetCurrent(&context);
    if (error)
        return error;
    if (!context)
        return cudart_set_device(0);
    for (int device = 0; ever_reset && device < MAX_DEVICES; device++)
        if (awaiting_revival[device] == context)
            return cudart_set_device(device);
    return CUDA_SUCCESS;
}

CUresult cudart_get_device(int *device) {
    CUresult error = cu->cuCtxGetDevice(device);
    if (error != CUDA_ERROR_INVALID_CONTEXT)
        return error;
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cudart_reset_device(void) {
    int device;
    CUcontext context;
    CUresult error = cudart_get_device(&device);
    if (error)
        return error;
    error = cu->cuDevicePrimaryCtxRetain(&context, device);
    if (error)
        return error;
    error = cu->cuDevicePrimaryCtxReset_v2(device);
    primaries[device] = NULL;
    awaiting_revival[device] = context;
    ever_reset = 1;
    return error;
}
