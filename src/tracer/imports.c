#include "tracer/imports.h"

#include "tracer/patch.h"
#include "tracer/process.h"
#include <string.h>

#ifdef __x86_64__
#define IS_CALL(type) ((type) == R_X86_64_JUMP_SLOT)
#define IS_ADDRESS(type) ((type) == R_X86_64_GLOB_DAT)
#else
#define IS_CALL(type) ((type) == R_AARCH64_JUMP_SLOT)
#define IS_ADDRESS(type) ((type) == R_AARCH64_GLOB_DAT)
#endif

struct pass {
    struct loaded driver;
    int (*find_object)(const void *address, void *result);
    bool complete;
};

struct rival_search {
    const char *name;
    const struct loaded *driver;
};

static bool is_rival(const struct loaded *module, void *data) {
    const struct rival_search *search = data;
    return module->start != search->driver->start && loaded_symbol(module, search->name);
}

/* The driver's function that a slot leads to, or will once it is bound lazily; else NULL. */
static void *target_of(const struct loaded *module, const struct loaded *driver, uintptr_t value,
                       bool is_call, const char *name) {
    if (loaded_room(driver, value, PF_X))
        return (void *)value;
    if (!is_call || !loaded_holds(module, value) ||
        loaded_each(is_rival, &(struct rival_search){name, driver}))
        return NULL;
    return loaded_symbol(driver, name);
}

static void guard_table(const struct loaded *module, const struct loaded *driver, long table_tag,
                        long size_tag) {
    const ElfW(Rela) *relocations = loaded_table(module, table_tag);
    const ElfW(Dyn) *size = loaded_entry(module, size_tag);
    const ElfW(Sym) *symbols = loaded_table(module, DT_SYMTAB);
    const char *strings = loaded_table(module, DT_STRTAB);
    for (size_t i = 0; relocations && size && i < size->d_un.d_val / sizeof *relocations; i++) {
        unsigned type = ELF64_R_TYPE(relocations[i].r_info);
        if (!IS_CALL(type) && !IS_ADDRESS(type))
            continue;
        const char *name = strings + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        if (!is_driver_name(name))
            continue;
        uintptr_t *slot = (uintptr_t *)(module->bias + relocations[i].r_offset);
        void *real =
            target_of(module, driver, __atomic_load_n(slot, __ATOMIC_RELAXED), IS_CALL(type), name);
        void *guard = real ? the_preload->guard_import(name, real) : NULL;
        if (guard != real)
            patch_word(module, slot, (uintptr_t)guard);
    }
}

static bool needs_driver(const struct loaded *module) {
    const char *strings = loaded_table(module, DT_STRTAB);
    for (const ElfW(Dyn) *entry = loaded_entry(module, DT_NEEDED); entry && entry->d_tag; entry++)
        if (entry->d_tag == DT_NEEDED && strstr(strings + entry->d_un.d_val, "libcuda.so"))
            return true;
    return false;
}

/* A module is listed while another thread is still relocating it, and must be left alone then. */
static bool is_relocated(const struct loaded *module, const struct pass *pass) {
    uintptr_t result[32];
    return module->order == 0 ||
           (pass->find_object && pass->find_object((void *)module->start, result) == 0);
}

static bool guard_module(const struct loaded *module, void *data) {
    struct pass *pass = data;
    if (!needs_driver(module))
        return false;
    if (is_relocated(module, pass)) {
        guard_table(module, &pass->driver, DT_JMPREL, DT_PLTRELSZ);
        guard_table(module, &pass->driver, DT_RELA, DT_RELASZ);
    } else if (pass->find_object) {
        pass->complete = false;
    }
    return false;
}

static bool has_find_object(const struct loaded *module, void *data) {
    return (((struct pass *)data)->find_object = loaded_symbol(module, "_dl_find_object"));
}

void imports_guard(void) {
    static _Atomic unsigned long long guarded;
    unsigned long long additions = process_is_recorded() ? loaded_changes().additions : guarded;
    if (additions == guarded)
        return;
    struct pass pass = {.complete = true};
    if (loaded_named("libcuda.so", &pass.driver)) {
        loaded_each(has_find_object, &pass);
        loaded_each(guard_module, &pass);
    }
    if (pass.complete)
        guarded = additions;
}
