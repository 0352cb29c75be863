#include "inproc/safe_read_probe.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel reads the signal set (or fails with EFAULT) before it rejects -1 as the operation.
 * Unlike process_vm_readv, no sandbox forbids this call. */
static bool kernel_can_read(uintptr_t address) {
    return syscall(SYS_rt_sigprocmask, -1, address, NULL, 8) != 0 && errno == EINVAL;
}

bool safe_read_is_possible(uintptr_t address) {
    /* An emulator might look at the arguments in the other order, and find all readable. */
    static _Atomic bool tells_apart;
    if (!tells_apart && kernel_can_read(8))
        return false;
    if (!tells_apart)
        tells_apart = true;
    return address >= SAFE_READ_PAGE && !(address >> 48) &&
           kernel_can_read(address & -SAFE_READ_PAGE);
}

bool safe_read_is_refused(uintptr_t address) {
    return !kernel_can_read(address) && errno == EFAULT;
}
