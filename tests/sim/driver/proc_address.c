/* The driver's version, and its functions by name and version. Both work before cuInit. */
#include "call.h"

#include <string.h>

// NOLINTBEGIN(readability-redundant-declaration): most rows name one symbol twice.
#define ENTRY(name, since, symbol, per_thread_symbol) extern __typeof__(symbol) per_thread_symbol;
#include "../entries.def"
#undef ENTRY
// NOLINTEND(readability-redundant-declaration)

static const struct entry {
    const char *name;
    int since;
    void *legacy, *per_thread;
} entries[] = {
#define ENTRY(name, since, symbol, per_thread_symbol) {#name, since, symbol, per_thread_symbol},
#include "../entries.def"
    /* The second name under which cuda-bindings asks for this one. */
    ENTRY(cuLaunchHostFunc_v2, 13020, cuLaunchHostFunc_v2, cuLaunchHostFunc_v2_ptsz)};

CUresult cuDriverGetVersion(int *version) {
    REQUIRE(version);
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status) {
    REQUIRE(name && function && version <= CUDA_VERSION &&
            flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    bool known = false;
    *function = NULL;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        const struct entry *entry = &entries[i];
        if (strcmp(entry->name, name) != 0)
            continue;
        known = true;
        if (entry->since <= version)
            *function = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ? entry->per_thread
                                                                               : entry->legacy;
    }
    if (status && *function)
        *status = CU_GET_PROC_ADDRESS_SUCCESS;
    else if (status)
        *status = known ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
                        : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

/* Having no status to report it in, the first version fails when it finds nothing. */
CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags) {
    TRY(cuGetProcAddress_v2(name, function, version, flags, NULL));
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
