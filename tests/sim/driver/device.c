/* The devices and their primary contexts. */
#include "context.h"

#include <stdio.h>

static struct {
    CUcontext context;
    unsigned references;
} primaries[DEVICE_COUNT];

static CUresult check(CUdevice device) {
    return device >= 0 && device < DEVICE_COUNT ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static CUcontext primary(CUdevice device) {
    if (!primaries[device].context) {
        primaries[device].context = context_new(device);
        primaries[device].context->primary = true;
    }
    return primaries[device].context;
}

CUresult cuDeviceGetCount(int *count) {
    ENTER();
    REQUIRE(count);
    *count = DEVICE_COUNT;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    ENTER();
    REQUIRE(device);
    TRY(check(ordinal));
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    ENTER();
    REQUIRE(name && size > 0);
    TRY(check(device));
    snprintf(name, (size_t)size, "Simulated GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    ENTER();
    REQUIRE(bytes);
    TRY(check(device));
    *bytes = DEVICE_BYTES;
    return CUDA_SUCCESS;
}

/* Any other attribute reads 0: a feature that the device lacks. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    static const int values[] = {
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
        [CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING] = 1,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
    };
    ENTER();
    REQUIRE(value);
    TRY(check(device));
    *value = attribute < sizeof values / sizeof *values ? values[attribute] : 0;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ENTER();
    REQUIRE(context);
    TRY(check(device));
    *context = primary(device);
    if (!(*context)->active)
        context_activate(*context);
    primaries[device].references++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    ENTER();
    TRY(check(device));
    if (primaries[device].references == 0)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (--primaries[device].references == 0)
        context_deactivate(primary(device));
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
    ENTER();
    TRY(check(device));
    context_deactivate(primary(device));
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
    ENTER();
    REQUIRE(flags && active);
    TRY(check(device));
    *flags = primary(device)->flags;
    *active = primary(device)->active;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
    ENTER();
    TRY(check(device));
    primary(device)->flags = flags;
    return CUDA_SUCCESS;
}
