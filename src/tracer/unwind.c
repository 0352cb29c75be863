#include "tracer/unwind.h"

#include <string.h>
#include <unwind.h>

#define ADDRESS_BITS 0xffffffffffffU /* aarch64 may sign a return address in the rest */

struct progress {
    struct walk *walk;
    uintptr_t frame;
    const uintptr_t *callee_bottom;
};

/* Finds where the callee, whose frame ends at `top`, keeps this return address. */
__attribute__((no_sanitize("address", "thread"))) static bool
mark_frame(struct walk *walk, const uintptr_t *bottom, const uintptr_t *top, uintptr_t address) {
    /* Stacks that are far apart belong to a signal handler or a coroutine. */
    if (top <= bottom || top - bottom > 1 << 20)
        return false;
#ifdef __x86_64__
    bottom = top - 1;
#endif
    int before = walk->mark_count;
    for (const uintptr_t *slot = bottom; slot < top; slot++)
        if ((*slot & ADDRESS_BITS) == (address & ADDRESS_BITS)) {
            if (walk->mark_count == WALK_MAX_MARKS)
                return false;
            walk->marks[walk->mark_count++] = (struct mark){slot, *slot};
        }
    return walk->mark_count > before;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    struct progress *progress = data;
    struct walk *walk = progress->walk;
    uintptr_t address = _Unwind_GetIP(context);
    const uintptr_t *bottom = (const uintptr_t *)_Unwind_GetCFA(context);
    if (!progress->callee_bottom) {
        if ((uintptr_t)bottom > progress->frame && (void *)address == walk->frames[0])
            progress->callee_bottom = bottom;
        return _URC_NO_REASON;
    }
    if (!address || walk->depth == WALK_MAX_DEPTH)
        return _URC_END_OF_STACK;
    walk->frames[walk->depth++] = (void *)address;
    walk->marked = walk->marked && mark_frame(walk, progress->callee_bottom, bottom, address);
    progress->callee_bottom = bottom;
    return _URC_NO_REASON;
}

void unwind_from(void *frame, void *return_address, struct walk *walk) {
    walk->frames[0] = return_address;
    walk->depth = 1;
    walk->marked = true;
    walk->mark_count = 0;
    _Unwind_Backtrace(visit_frame, &(struct progress){walk, (uintptr_t)frame, NULL});
}

struct dwarf_eh_bases {
    void *text, *data, *function;
};
const void *_Unwind_Find_FDE(const void *address, struct dwarf_eh_bases *bases);

bool unwind_function(const void *return_address, const unsigned char **start, size_t *size) {
    struct dwarf_eh_bases bases;
    const char *entry = _Unwind_Find_FDE((const char *)return_address - 1, &bases);
    if (!entry)
        return false;
    /* Length, CIE, start and size, in the four-byte encoding that compilers use. With any other
     * encoding the size fails the test below. */
    uint32_t words[4];
    memcpy(words, entry, sizeof words);
    *start = bases.function;
    *size = words[3];
    return (size_t)((const unsigned char *)return_address - *start) <= *size;
}
