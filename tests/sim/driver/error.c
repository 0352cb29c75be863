/* Error names. They need no initialisation. */
#include "call.h"

static const struct description {
    CUresult error;
    const char *name, *text;
} descriptions[] = {
#define ERROR(name, runtime_name, text) {name, #name, text},
#include "../errors.def"
};

static struct description describe(CUresult error) {
    for (size_t i = 0; i < sizeof descriptions / sizeof *descriptions; i++)
        if (descriptions[i].error == error)
            return descriptions[i];
    return (struct description){error, NULL, NULL};
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    REQUIRE(name);
    *name = describe(error).name;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    REQUIRE(text);
    *text = describe(error).text;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
