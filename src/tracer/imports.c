#include "tracer/imports.h"

#include "tracer/patch.h"
#include "tracer/process.h"
#include "tracer/python/gil.h"
#include <string.h>

#ifdef __x86_64__
#define IS_CALL(type) ((type) == R_X86_64_JUMP_SLOT)
#define IS_ADDRESS(type) ((type) == R_X86_64_GLOB_DAT)
#else
#define IS_CALL(type) ((type) == R_AARCH64_JUMP_SLOT)
#define IS_ADDRESS(type) ((type) == R_AARCH64_GLOB_DAT)
#endif

struct pass {
    struct loaded driver; /* empty if it is not loaded */
    int done_before;      /* modules earlier than this one need no look */
    int count;
    bool complete;
};

struct definition {
    const char *name;
    void *address;
    int count;
};

static bool count_definition(const struct loaded *module, void *data) {
    struct definition *definition = data;
    void *address = loaded_symbol(module, definition->name);
    if (address)
        *definition = (struct definition){definition->name, address, definition->count + 1};
    return false;
}

/* The function that a slot leads to, or will once it is bound lazily. NULL if there is doubt. */
static void *target_of(const struct loaded *module, uintptr_t value, bool is_call,
                       const char *name) {
    struct definition definition = {.name = name};
    loaded_each(count_definition, &definition);
    if (definition.count == 1 && is_call && loaded_holds(module, value))
        return definition.address;
    struct loaded owner;
    bool bound =
        loaded_at((void *)value, &owner) && (uintptr_t)loaded_symbol(&owner, name) == value;
    return bound ? (void *)value : NULL;
}

static void guard_slot(const struct loaded *module, const struct pass *pass, uintptr_t *slot,
                       bool is_call, const char *name) {
    void *real = target_of(module, __atomic_load_n(slot, __ATOMIC_RELAXED), is_call, name);
    void *stand_in = real;
    if (real && !is_driver_name(name))
        stand_in = gil_stand_in(name, real);
    else if (loaded_holds(&pass->driver, (uintptr_t)real))
        stand_in = the_preload->guard_import(name, real);
    if (stand_in != real)
        patch_word(module, slot, (uintptr_t)stand_in);
}

static void guard_table(const struct loaded *module, const struct pass *pass, long table_tag,
                        long size_tag, size_t first) {
    const ElfW(Rela) *relocations = loaded_table(module, table_tag);
    const ElfW(Dyn) *size = loaded_entry(module, size_tag);
    const ElfW(Sym) *symbols = loaded_table(module, DT_SYMTAB);
    const char *strings = loaded_table(module, DT_STRTAB);
    for (size_t i = first; relocations && size && i < size->d_un.d_val / sizeof *relocations; i++) {
        unsigned type = ELF64_R_TYPE(relocations[i].r_info);
        if (!IS_CALL(type) && !IS_ADDRESS(type))
            continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        const char *name = strings + symbol->st_name;
        if (symbol->st_shndx == SHN_UNDEF && (is_driver_name(name) || gil_is_taken_by(name)))
            guard_slot(module, pass, (uintptr_t *)(module->bias + relocations[i].r_offset),
                       IS_CALL(type), name);
    }
}

static bool guard_module(const struct loaded *module, void *data) {
    struct pass *pass = data;
    pass->count = module->order + 1;
    if (module->order < pass->done_before)
        return false;
    if (!loaded_is_relocated(module)) {
        pass->complete = false;
        return false;
    }
    const ElfW(Dyn) *nameless = loaded_entry(module, DT_RELACOUNT);
    guard_table(module, pass, DT_JMPREL, DT_PLTRELSZ, 0);
    guard_table(module, pass, DT_RELA, DT_RELASZ, nameless ? nameless->d_un.d_val : 0);
    return false;
}

/* As a visitor, so that the loader's list stands still and one thread at a time comes here. */
__attribute__((no_sanitize("thread"))) static bool guard_new_modules(const struct loaded *program,
                                                                     void *unused) {
    (void)program, (void)unused;
    static struct loaded_changes seen;
    static int done;
    struct loaded_changes changes = loaded_changes();
    if (changes.additions == seen.additions)
        return true;
    struct pass pass = {.done_before = changes.removals == seen.removals ? done : 0,
                        .complete = true};
    loaded_named("libcuda.so", &pass.driver);
    loaded_each(guard_module, &pass);
    if (pass.complete) {
        seen = changes;
        done = pass.count;
    }
    return true;
}

void imports_guard(void) {
    if (process_is_recorded())
        loaded_each(guard_new_modules, NULL);
}
