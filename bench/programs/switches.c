/* Switches parts of cbtrace off and on in the process that loads it. It reaches into the preload,
 * so it must be of the same build, and the trace of such a process is good for nothing. */
#include "abi/interface.h"
#include "inproc/got_patch.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct preload *preload;
static struct hook *hooks;

/* The places where modules keep the address of the preload's malloc, free and their kin. */
static struct heap_slot {
    struct elf_module module;
    uintptr_t *word;
    uintptr_t ours, real;
} *slots;
static size_t slot_count;

static int pass_through(struct call *call) {
    const uintptr_t *arg = call->arg;
    return call->real(arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
}

static void add_slot(const struct elf_module *module, const struct import_slot *slot, void *own) {
    if ((uintptr_t)slot->word % sizeof *slot->word || !elf_module_contains(own, *slot->word))
        return;
    void *real = preload->heap.allocator_behind(slot->name, (void *)*slot->word);
    if (!real)
        return;
    /* Or each switch would change the page's rights twice. */
    uintptr_t page = (uintptr_t)getpagesize();
    slots = reallocarray(slots, slot_count + 1, sizeof *slots);
    if (!slots || mprotect((void *)((uintptr_t)slot->word & -page), page, PROT_READ | PROT_WRITE))
        abort();
    slots[slot_count++] = (struct heap_slot){*module, slot->word, *slot->word, (uintptr_t)real};
}

static bool add_slots(const struct elf_module *module, void *own) {
    if (!elf_module_contains(own, module->start))
        got_each_reference(module, add_slot, own);
    return false;
}

/* A watched block that was freed while the watch was off would end all watching. */
static void free_late(void *block) {
    preload->heap.freeing(block, &THIS_CALLER);
}

/* Takes the places of two variables in the preload's file. False unless the tracer runs. Call it
 * before each trial, with everything on. */
bool switches_start(const char *path, uintptr_t preload_at, uintptr_t hooks_at) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *map;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return false;
    preload = (struct preload *)(map->l_addr + preload_at);
    hooks = (struct hook *)(map->l_addr + hooks_at);
    struct elf_module own;
    if (preload->version != INTERFACE_VERSION || !preload->tracer || !elf_module_at(preload, &own))
        return false;
    slot_count = 0;
    elf_module_each(add_slots, &own);
    preload->heap.freed_unseen = free_late;
    return true;
}

/* While off, every call goes straight to the driver: no site, trampoline, event, marker or armed
 * guard. */
void switch_calls(bool on) {
    for (int i = 0; i < HOOK_COUNT; i++) {
        dispatch_function *traced = preload->tracer->dispatch[i];
        if (traced && hooks[i].dispatch == (on ? pass_through : traced))
            hooks[i].dispatch = on ? traced : pass_through;
    }
    /* The monitor would undo it if the flag changed. */
    bool armed = preload->guards_armed;
    preload->arm_guards(on && armed);
    preload->guards_armed = armed;
}

/* While off, every module calls the allocator itself, as it does without the preload. */
void switch_heap(bool on) {
    for (const struct heap_slot *slot = slots; slot < slots + slot_count; slot++)
        got_replace_word(&slot->module, slot->word, on ? slot->real : slot->ours,
                         on ? slot->ours : slot->real);
}
