#include "tracer/python/peek.h"

#include "tracer/python/objects.h"
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096 /* or a multiple of it */

/* The kernel fetches the signal set before it finds that -1 is no way to apply one. Unlike
 * process_vm_readv, no sandbox forbids this call. */
static bool kernel_can_read(uintptr_t address) {
    return syscall(SYS_rt_sigprocmask, -1, address, NULL, 8) != 0 && errno == EINVAL;
}

static bool is_readable(struct peeker *peeker, uintptr_t address) {
    uintptr_t page = address / PAGE, *known = &peeker->pages[(page ^ page >> 6) % PEEKER_PAGES];
    if (!page || address >> 48)
        return false;
    if (*known == page)
        return true;
    /* An emulator might look at the arguments in the other order, and find all readable. */
    if (!kernel_can_read(page * PAGE) || kernel_can_read(8))
        return false;
    *known = page;
    return true;
}

const void *peek(struct peeker *peeker, const void *base, ptrdiff_t offset) {
    uintptr_t address = (uintptr_t)base + offset;
    return base && address % 8 == 0 && is_readable(peeker, address) ? pointer_at(base, offset)
                                                                    : NULL;
}

__attribute__((no_sanitize("address", "thread"))) void
peek_text(struct peeker *peeker, const char *from, char *text, size_t size) {
    size_t length = 0;
    for (; length + 1 < size && is_readable(peeker, (uintptr_t)from + length) && from[length];
         length++)
        text[length] = from[length];
    text[length] = '\0';
}
