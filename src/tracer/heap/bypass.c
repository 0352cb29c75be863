#include "tracer/heap/bypass.h"

#include "inproc/got_patch.h"
#include "tracer/core/clocks/clock.h"
#include "tracer/core/proc_file.h"
#include "tracer/core/process.h"
#include <string.h>

#define MAX_SLOTS 2048
#define LONGEST_REST (600 * SECOND)

static struct bypassed_slot {
    uintptr_t *word;
    uintptr_t ours, real;
    uint32_t name;                        /* a hash: another module may come to lie here */
    bool is_kept;                         /* for the sweep at hand */
    struct bypassed_slot *next_in_module; /* the same */
} slots[MAX_SLOTS];
static size_t count;

/* A slot that is bound lazily can be changed only after its first call, so passes recur. */
static struct {
    uint64_t due, rest;
    unsigned long long additions;
} schedule;

static uintptr_t read_word(const uintptr_t *word) {
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

static uint32_t hash_of(const char *name) {
    uint32_t hash = 0;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

/* Whether it is the code that binds a slot at its first call, as in a module that was loaded
 * again. */
static bool is_binding_stub(const struct elf_module *module, uintptr_t address) {
#ifdef __x86_64__
    static const char landing[] = "\xf3\x0f\x1e\xfa", push[] = "\x68",
                      push_of_mold[] = "\x41\x53\xff\x35";
#else
    static const char landing[] = "\x5f\x24\x03\xd5", push[] = "\xf0\x7b\xbf\xa9";
    const char *push_of_mold = push;
#endif
    const char *code = (const char *)address;
    if (elf_module_bytes_at(module, address, PF_R | PF_X) < 2 * sizeof landing)
        return false;
    code += memcmp(code, landing, strlen(landing)) == 0 ? strlen(landing) : 0;
    return memcmp(code, push, strlen(push)) == 0 ||
           memcmp(code, push_of_mold, strlen(push_of_mold)) == 0;
}

struct sweep {
    bool restores;
    struct bypassed_slot *in_module;
};

/* A value that is not the linker's may be of a tool that has kept the allocator's address. */
static void sweep_slot(const struct elf_module *module, const struct import_slot *import,
                       void *data) {
    const struct sweep *sweep = data;
    for (struct bypassed_slot *slot = sweep->in_module; slot; slot = slot->next_in_module) {
        if (slot->word != import->word || slot->name != hash_of(import->name))
            continue;
        if (sweep->restores)
            got_replace_word(module, slot->word, slot->real, slot->ours);
        uintptr_t value = read_word(slot->word);
        slot->is_kept = value != slot->ours && !is_binding_stub(module, value);
    }
}

static bool sweep_module(const struct elf_module *module, void *restores) {
    struct sweep sweep = {*(bool *)restores, NULL};
    for (struct bypassed_slot *slot = slots; slot < slots + count; slot++)
        if (elf_module_contains(module, (uintptr_t)slot->word)) {
            slot->next_in_module = sweep.in_module;
            sweep.in_module = slot;
        }
    if (sweep.in_module && elf_module_is_relocated(module))
        got_each_call(module, sweep_slot, &sweep);
    return false;
}

/* Forgets the slots that are gone or are ours again, after putting them back if it `restores`. */
static void sweep(bool restores) {
    for (size_t i = 0; i < count; i++)
        slots[i].is_kept = false;
    elf_module_each(sweep_module, &restores);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (slots[i].is_kept)
            slots[kept++] = slots[i];
    count = kept;
}

static void bypass_slot(const struct elf_module *module, const struct import_slot *slot,
                        void *preload) {
    uintptr_t ours = read_word(slot->word);
    if (!elf_module_contains(preload, ours) || count == MAX_SLOTS)
        return;
    uintptr_t real = (uintptr_t)the_preload->heap.allocator_behind(slot->name, (void *)ours);
    if (real && got_replace_word(module, slot->word, ours, real))
        slots[count++] =
            (struct bypassed_slot){slot->word, ours, real, hash_of(slot->name), true, NULL};
}

static bool bypass_module(const struct elf_module *module, void *preload) {
    if (elf_module_is_relocated(module))
        got_each_call(module, bypass_slot, preload);
    return false;
}

void heap_bypass_extend(void) {
    uint64_t now = clock_coarse();
    unsigned long long additions = elf_module_changes().additions;
    if (additions != schedule.additions)
        schedule.due = schedule.rest = 0;
    struct elf_module preload;
    if (now < schedule.due || !proc_files_are_allowed() || !elf_module_at(the_preload, &preload))
        return;
    sweep(false);
    elf_module_each(bypass_module, &preload);
    schedule.additions = additions;
    schedule.rest = schedule.rest < LONGEST_REST / 2 ? 2 * schedule.rest + SECOND : LONGEST_REST;
    schedule.due = now + schedule.rest;
}

bool heap_bypass_end(void) {
    schedule.due = schedule.rest = 0;
    if (count)
        sweep(true);
    return !count;
}

static void check_slot(const struct elf_module *module, const struct import_slot *slot,
                       void *found) {
    (void)module;
    struct elf_module definer;
    *(bool *)found |= heap_is_function(slot->name) &&
                      elf_module_at((void *)read_word(slot->word), &definer) &&
                      elf_module_has_name(&definer, "libc.so");
}

static bool calls_libc_itself(const struct elf_module *module, void *unused) {
    (void)unused;
    bool found = false;
    if (elf_module_is_relocated(module))
        got_each_import(module, check_slot, &found);
    return found;
}

bool heap_is_bypassed_by_others(void) {
    return elf_module_each(calls_libc_itself, NULL);
}
