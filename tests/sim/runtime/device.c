/* Versions, devices and the lookup of driver functions. */
#include "entry.h"

static CUresult runtime_version(int *version) {
    if (!version)
        return CUDA_ERROR_INVALID_VALUE;
    *version = CUDART_VERSION;
    return CUDA_SUCCESS;
}

static CUresult set_flags(const struct driver *cu, unsigned flags) {
    CUdevice device;
    CUresult error = cu->cuCtxGetDevice(&device);
    return error ? error : cu->cuDevicePrimaryCtxSetFlags_v2(device, flags);
}

PART_OF_INNER CUresult look_up(const struct driver *cu, const char *name, void **function,
                               unsigned version, unsigned long long flags,
                               enum cudaDriverEntryPointQueryResult *status) {
    if (flags == cudaEnableDefault && cu == &cudart_drivers[PER_THREAD])
        flags = cudaEnablePerThreadDefaultStream;
    return cu->cuGetProcAddress_v2(name, function, (int)version, flags,
                                   (CUdriverProcAddressQueryResult *)status);
}

DRIVER_ENTRY(cudaDriverGetVersion, (int *version), (version), cu->cuDriverGetVersion(version))

DRIVER_ENTRY(cudaRuntimeGetVersion, (int *version), (version), runtime_version(version))

DRIVER_ENTRY(cudaGetDeviceCount, (int *count), (count), cu->cuDeviceGetCount(count))

DRIVER_ENTRY(cudaGetDevice, (int *device), (device), cudart_get_device(device))

DRIVER_ENTRY(cudaSetDevice, (int device), (device), cudart_set_device(device))

CONTEXT_ENTRY(cudaSetDeviceFlags, (unsigned flags), (flags), set_flags(cu, flags))

DRIVER_ENTRY(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr attribute, int device),
             (value, attribute, device),
             cu->cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device))

CONTEXT_ENTRY(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest), (least, greatest),
              cu->cuCtxGetStreamPriorityRange(least, greatest))

CONTEXT_ENTRY(cudaDeviceSynchronize, (void), (), cu->cuCtxSynchronize())

DRIVER_ENTRY(cudaDeviceReset, (void), (), cudart_reset_device())

STREAM_ENTRY(cudaGetDriverEntryPoint, _ptsz,
             (const char *name, void **function, unsigned long long flags,
              enum cudaDriverEntryPointQueryResult *status),
             (name, function, flags, status),
             look_up(cu, name, function, CUDART_VERSION, flags, status))

STREAM_ENTRY(cudaGetDriverEntryPointByVersion, _ptsz,
             (const char *name, void **function, unsigned version, unsigned long long flags,
              enum cudaDriverEntryPointQueryResult *status),
             (name, function, version, flags, status),
             look_up(cu, name, function, version, flags, status))
