#include "tracer/callback/callable/python_inner.h"

#include "tracer/callback/callable/span.h"
#include "tracer/heap/pause.h"
#include "tracer/stack/python/callable.h"

#define MAX_ITEMS 8

/* A freed object keeps its type, but has no references. */
static const void *live_type_of(const struct python_reader *reader, const void *object) {
    return safe_read_pointer(reader->memory, object, 0) ? python_type_of(reader, object) : NULL;
}

/* A class, or an instance with __call__, is as likely to be a plain argument. */
static uint32_t function_line(const struct python_reader *reader, const void *object) {
    const void *type = live_type_of(reader, object);
    bool is_function =
        type && (type == reader->python->function_type || type == reader->python->method_type ||
                 python_type_is(reader, type, "functools.partial") ||
                 python_type_is(reader, type, "builtin_function_or_method"));
    return is_function ? python_callable(reader, object) : UNKNOWN_ID;
}

static uint32_t in_object(const struct python_reader *reader, const void *object) {
    if (live_type_of(reader, object) != reader->python->tuple_type)
        return function_line(reader, object);
    uintptr_t length = (uintptr_t)safe_read_pointer(reader->memory, object, OBJECT_LENGTH);
    ptrdiff_t at = reader->python->layout->tuple_items;
    uint32_t line = UNKNOWN_ID;
    for (unsigned i = 0; !line && i < length && i < MAX_ITEMS; i++, at += sizeof object)
        line = function_line(reader, safe_read_pointer(reader->memory, object, at));
    return line;
}

static uint32_t in_record(const struct python_reader *reader, const void *record) {
    unsigned words = span_at((uintptr_t)record).words;
    uint32_t line = UNKNOWN_ID;
    ptrdiff_t at = 0;
    for (unsigned i = 0; !line && i < words && i < MAX_ITEMS; i++, at += sizeof record)
        line = function_line(reader, safe_read_pointer(reader->memory, record, at));
    return line;
}

/* A real object starts with a count, which is no address. */
static bool is_object(const struct python_reader *reader, const void *pointer) {
    uintptr_t count = (uintptr_t)safe_read_pointer(reader->memory, pointer, 0), word;
    return count && python_class_of(reader, pointer) &&
           !safe_read_word(reader->memory, count, &word);
}

uint32_t python_inner(struct python_state *state, uint32_t site) {
    const void *argument = state->given.argument;
    state->given = (struct python_given){0}; /* or the scan for leaks would find it here */
    if ((uintptr_t)argument < SAFE_READ_PAGE)
        return UNKNOWN_ID;
    struct inner_search *search = &state->searches[site % KNOWN_FUNCTIONS];
    if (search->site != site)
        *search = (struct inner_search){.site = site};
    const struct interpreter *python = backoff_allows(&search->backoff) ? interpreter_get() : NULL;
    if (!python)
        return UNKNOWN_ID;
    struct python_reader reader = {python, &state->cache, &state->memory};
    uint32_t line = in_object(&reader, argument);
    if (!line)
        heap_need_watch();
    if (!line && span_at((uintptr_t)argument).words && !is_object(&reader, argument))
        line = in_record(&reader, argument);
    backoff_note(&search->backoff, line);
    return line;
}
