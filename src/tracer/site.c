#include "tracer/site.h"

#include "tracepoints/events.h"
#include "tracer/imports.h"
#include "tracer/intern.h"
#include "tracer/module.h"
#include "tracer/process.h"
#include <stdio.h>
#include <string.h>

struct site {
    const struct stack *stack;
    uint64_t function_module, function_offset;
};

static struct intern_set sites;

static void describe(const struct interned *member) {
    const struct site *site = (const struct site *)member->bytes;
    struct site_facts facts = {.id = member->id,
                               .api = site->stack->api,
                               .function_module = (uint16_t)site->function_module,
                               .function_offset = site->function_offset,
                               .depth = site->stack->depth};
    memcpy(facts.modules, site->stack->modules, sizeof facts.modules);
    memcpy(facts.offsets, site->stack->offsets, sizeof facts.offsets);
    lttng_ust_tracepoint(cbtrace, site, &facts);
}

uint32_t site_id(struct site_cache *cache, const struct stack *stack, const void *function) {
    if (!stack)
        return UNKNOWN_ID;
    unsigned unloads = the_preload->unloads;
    uint64_t mixed = ((uintptr_t)stack ^ (uintptr_t)function << 7) * 0x9e3779b97f4a7c15U;
    struct cached_site *cached = &cache->entries[(mixed >> 32) % SITE_CACHE_SIZE];
    if (cached->stack != stack || cached->function != function || cached->unloads != unloads) {
        imports_guard(); /* a new callback may be in a new module */
        struct place place = module_place(the_preload->unwrap(function));
        struct site site = {stack, place.module, place.offset};
        const struct interned *member = intern(&sites, &site, sizeof site, describe);
        *cached = (struct cached_site){stack, function, member ? member->id : UNKNOWN_ID, unloads};
    }
    return cached->id;
}

void sites_describe(void) {
    for (const struct interned *member = sites.newest; member; member = member->older)
        describe(member);
}

#define SPELLED_FRAMES 3

void site_spell(uint32_t id, char *text, size_t size) {
    const struct interned *member = sites.newest;
    while (member && member->id != id)
        member = member->older;
    text[0] = '\0';
    FILE *out = member ? fmemopen(text, size - 1, "w") : NULL;
    if (!out)
        return;
    const struct site *site = (const struct site *)member->bytes;
    fputs(site->stack->api, out);
    module_spell((struct place){site->function_module, site->function_offset}, out);
    for (int i = 0; i < site->stack->depth && i < SPELLED_FRAMES; i++)
        module_spell((struct place){site->stack->modules[i], site->stack->offsets[i]}, out);
    fclose(out);
    text[size - 1] = '\0';
}
