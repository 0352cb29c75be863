/* Programs find the driver's file by asking dladdr about one of its functions, so for a wrapper or
 * a guard the answer must be the real function's. */
#include "preload/hooks.h"
#include "preload/linker.h"
#include <dlfcn.h>

EXPORTED int dladdr(const void *address, Dl_info *info) {
    static void *_Atomic next;
    return ((__typeof__(dladdr) *)linker_next(&next, "dladdr"))(hook_unwrap(address), info);
}
