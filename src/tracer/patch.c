#include "tracer/patch.h"

#include <sys/mman.h>
#include <unistd.h>

bool patch_word(const struct loaded *module, uintptr_t *word, uintptr_t value) {
    if (loaded_room(module, (uintptr_t)word, PF_W) < sizeof *word)
        return false;
    uintptr_t size = (uintptr_t)getpagesize(), page = (uintptr_t)word & -size;
    /* After relocating, the loader protects this range with both ends rounded down. */
    const ElfW(Phdr) *relro = loaded_header(module, PT_GNU_RELRO);
    uintptr_t start = relro ? module->bias + relro->p_vaddr : 0;
    bool protected = relro && page >= (start & -size) && page < ((start + relro->p_memsz) & -size);
    if (protected && mprotect((void *)page, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    if (protected)
        mprotect((void *)page, size, PROT_READ);
    return true;
}
