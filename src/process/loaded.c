#include "process/loaded.h"

#include "process/fork_gate.h"
#include <string.h>

static int iterate(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data) {
    fork_gate_enter();
    int result = dl_iterate_phdr(visit, data);
    fork_gate_leave();
    return result;
}

struct walk {
    bool (*visit)(const struct loaded *, void *);
    void *data;
    int order;
};

static int visit_module(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    struct walk *walk = data;
    struct loaded module = {.name = info->dlpi_name,
                            .bias = info->dlpi_addr,
                            .start = UINTPTR_MAX,
                            .headers = info->dlpi_phdr,
                            .header_count = info->dlpi_phnum,
                            .tls = info->dlpi_tls_data,
                            .order = walk->order++};
    for (int i = 0; i < module.header_count; i++) {
        const ElfW(Phdr) *header = &module.headers[i];
        uintptr_t start = module.bias + header->p_vaddr;
        if (header->p_type != PT_LOAD)
            continue;
        if (start < module.start)
            module.start = start;
        if (start + header->p_memsz > module.end)
            module.end = start + header->p_memsz;
    }
    return walk->visit(&module, walk->data);
}

bool loaded_each(bool (*visit)(const struct loaded *, void *), void *data) {
    struct walk walk = {visit, data, 0};
    return iterate(visit_module, &walk) != 0;
}

struct search {
    const void *key;
    struct loaded *found;
};

static bool holds_address(const struct loaded *module, void *data) {
    struct search *search = data;
    if (!loaded_holds(module, (uintptr_t)search->key))
        return false;
    *search->found = *module;
    return true;
}

bool loaded_at(const void *address, struct loaded *module) {
    return loaded_each(holds_address, &(struct search){address, module});
}

static bool has_name(const struct loaded *module, void *data) {
    struct search *search = data;
    const char *slash = strrchr(module->name, '/');
    if (strncmp(slash ? slash + 1 : module->name, search->key, strlen(search->key)) != 0)
        return false;
    *search->found = *module;
    return true;
}

bool loaded_named(const char *prefix, struct loaded *module) {
    return loaded_each(has_name, &(struct search){prefix, module});
}

static int read_changes(struct dl_phdr_info *info, size_t size, void *changes) {
    (void)size;
    *(struct loaded_changes *)changes = (struct loaded_changes){info->dlpi_adds, info->dlpi_subs};
    return 1;
}

struct loaded_changes loaded_changes(void) {
    struct loaded_changes changes = {0};
    iterate(read_changes, &changes);
    return changes;
}

size_t loaded_room(const struct loaded *module, uintptr_t address, unsigned flags) {
    for (int i = 0; i < module->header_count; i++) {
        const ElfW(Phdr) *header = &module->headers[i];
        uintptr_t offset = address - module->bias - header->p_vaddr;
        if (header->p_type == PT_LOAD && offset < header->p_memsz)
            return (header->p_flags & flags) == flags ? header->p_memsz - offset : 0;
    }
    return 0;
}

const ElfW(Phdr) * loaded_header(const struct loaded *module, unsigned type) {
    for (int i = 0; i < module->header_count; i++)
        if (module->headers[i].p_type == type)
            return &module->headers[i];
    return NULL;
}

ElfW(Dyn) * loaded_entry(const struct loaded *module, long tag) {
    const ElfW(Phdr) *dynamic = loaded_header(module, PT_DYNAMIC);
    if (!dynamic)
        return NULL;
    for (ElfW(Dyn) *entry = (void *)(module->bias + dynamic->p_vaddr); entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

const void *loaded_table(const struct loaded *module, long tag) {
    const ElfW(Dyn) *entry = loaded_entry(module, tag);
    if (!entry)
        return NULL;
    /* The loader rewrites these to addresses in memory, except where they are read-only. */
    uintptr_t address = entry->d_un.d_ptr;
    return (const void *)(loaded_holds(module, address) ? address : module->bias + address);
}
