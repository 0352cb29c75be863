#include "tracer/lttng_io.h"

#include "tracer/descriptors.h"
#include "tracer/patch.h"
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int refuse(void) {
    errno = EBADF;
    return -1;
}

/* It only wakes the consumer, whose timer does that too. */
static ssize_t guarded_write(int descriptor, const void *bytes, size_t size) {
    return descriptor_is_lost(descriptor) ? (ssize_t)size : write(descriptor, bytes, size);
}

static ssize_t guarded_sendmsg(int descriptor, const struct msghdr *message, int flags) {
    return descriptor_is_lost(descriptor) ? refuse() : sendmsg(descriptor, message, flags);
}

static ssize_t guarded_recvmsg(int descriptor, struct msghdr *message, int flags) {
    return descriptor_is_lost(descriptor) ? refuse() : recvmsg(descriptor, message, flags);
}

static int guarded_shutdown(int descriptor, int how) {
    return descriptor_is_lost(descriptor) ? 0 : shutdown(descriptor, how);
}

static int guarded_close(int descriptor) {
    return descriptor_is_lost(descriptor) ? 0 : close(descriptor);
}

static const struct {
    const char *name;
    void (*function)(void);
} guards[] = {
#define GUARD(name)                                                                                \
    { #name, (void (*)(void))guarded_##name }
    GUARD(write), GUARD(sendmsg), GUARD(recvmsg), GUARD(shutdown), GUARD(close),
};

static void guard_table(const struct loaded *module, long table_tag, long size_tag) {
    const ElfW(Rela) *relocations = loaded_table(module, table_tag);
    const ElfW(Dyn) *size = loaded_entry(module, size_tag);
    const ElfW(Sym) *symbols = loaded_table(module, DT_SYMTAB);
    const char *strings = loaded_table(module, DT_STRTAB);
    for (size_t i = 0; relocations && size && i < size->d_un.d_val / sizeof *relocations; i++) {
        const char *name = strings + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        for (size_t j = 0; *name && j < sizeof guards / sizeof *guards; j++)
            if (strcmp(name, guards[j].name) == 0)
                patch_word(module, (uintptr_t *)(module->bias + relocations[i].r_offset),
                           (uintptr_t)guards[j].function);
    }
}

static bool guard_module(const struct loaded *module, void *unused) {
    (void)unused;
    if (!strstr(module->name, "/liblttng-ust.so"))
        return false;
    guard_table(module, DT_JMPREL, DT_PLTRELSZ);
    guard_table(module, DT_RELA, DT_RELASZ);
    return true;
}

void lttng_io_guard(void) {
    loaded_each(guard_module, NULL);
}
