#include "tracer/stack/site.h"

#include "tracepoints/events.h"
#include "tracer/core/compiler.h"
#include "tracer/core/intern.h"
#include "tracer/core/process.h"
#include "tracer/stack/module.h"

static struct intern_set sites, codes;

static void write_definition(const struct interned *member) {
    const struct site *site = (const struct site *)member->bytes;
    const struct stack *stack = site->stack;
    static const struct site_code no_code;
    const struct site_code *code = site->code ? site->code : &no_code;
    write_site(&(struct site_fields){.site = member->id,
                                     .api = stack->api,
                                     .function_module = site->function_module,
                                     .function_offset = (void *)site->function_offset,
                                     .frame_modules = stack->modules,
                                     .frame_modules_length = stack->depth,
                                     .frame_offsets = stack->offsets,
                                     .frame_offsets_length = stack->depth,
                                     .python_lines = stack->python_lines,
                                     .python_lines_length = stack->python_depth,
                                     .python_callable = site->python_callable,
                                     .trampoline = site->trampoline,
                                     .code_positions = code->positions,
                                     .code_positions_length = code->count,
                                     .code_modules = code->modules,
                                     .code_modules_length = code->count,
                                     .code_offsets = code->offsets,
                                     .code_offsets_length = code->count,
                                     .python_inner = site->python_inner});
}

/* Fills in the id of an entry that has its stack and callee. */
COLD static void fill_id(void *entry) {
    struct cached_site *cached = entry;
    const struct stack *stack = cached->stack;
    struct callee callee = cached->callee;
    unsigned unloads = the_preload->unloads;
    struct place place = module_place(the_preload->unwrap(callee.function));
    modules_scan_if_new(); /* the callback must not run before its CUDA calls have guards */
    struct site site = {.stack = stack,
                        .function_offset = place.offset,
                        .python_callable = callee.python_callable,
                        .python_inner = callee.python_inner,
                        .function_module = place.module,
                        .trampoline = callee.trampoline};
    const struct interned *member = intern(&sites, &site, sizeof site, write_definition);
    *cached = (struct cached_site){stack, callee, member ? member->id : UNKNOWN_ID, unloads};
}

/* Given the callee as a struct, the compiler would build that in memory at every call. */
COLD static uint32_t fill_entry(struct cached_site *cached, const struct stack *stack,
                                const void *function, uint32_t python_callable,
                                uint32_t python_inner, bool trampoline) {
    struct cached_site filled = {.stack = stack,
                                 .callee = {function, python_callable, python_inner, trampoline}};
    if (!slow_path(fill_id, &filled))
        return UNKNOWN_ID;
    *cached = filled;
    return filled.id;
}

uint32_t site_id(struct site_cache *cache, const struct stack *stack, struct callee callee) {
    if (UNLIKELY(!stack))
        return UNKNOWN_ID;
    uint64_t lines = callee.python_callable + ((uint64_t)callee.python_inner << 16);
    uint64_t key = (uintptr_t)stack ^ ((uintptr_t)callee.function + lines) << 7;
    struct cached_site *cached =
        &cache->entries[(key * 0x9e3779b97f4a7c15U >> 32) % SITE_CACHE_SIZE];
    if (UNLIKELY(cached->stack != stack || cached->callee.function != callee.function ||
                 cached->callee.python_callable != callee.python_callable ||
                 cached->callee.python_inner != callee.python_inner ||
                 cached->callee.trampoline != callee.trampoline ||
                 cached->unloads != the_preload->unloads))
        return fill_entry(cached, stack, callee.function, callee.python_callable,
                          callee.python_inner, callee.trampoline);
    return cached->id;
}

uint32_t site_id_without_waiting(const struct stack *stack) {
    struct site site = {.stack = stack};
    const struct interned *member =
        intern_without_waiting(&sites, &site, sizeof site, write_definition);
    return member ? member->id : UNKNOWN_ID;
}

uint32_t site_id_with_code(const struct site *plain, const struct site_code *code) {
    /* Half of the ids stay for sites without code, which a callback cannot do without. */
    const struct interned *newest = sites.newest;
    const struct interned *kept =
        newest->id < INTERN_LIMIT / 2 ? intern(&codes, code, sizeof *code, NULL) : NULL;
    if (!kept)
        return UNKNOWN_ID;
    modules_scan_if_new();
    struct site site = *plain;
    site.code = (const struct site_code *)kept->bytes;
    const struct interned *member = intern(&sites, &site, sizeof site, write_definition);
    return member ? member->id : UNKNOWN_ID;
}

void sites_statedump(void) {
    for (const struct interned *member = sites.newest; member; member = member->older)
        write_definition(member);
}

const struct site *site_find(uint32_t id) {
    const struct interned *member = intern_find(&sites, id);
    return member ? (const struct site *)member->bytes : NULL;
}
