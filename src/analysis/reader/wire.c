#include "analysis/reader/wire.h"

#include "analysis/reader/schema.h"
#include <glib.h>
#include <string.h>

#define MOST_TEXT 4095
#define MOST_TYPES 64

/* The frequent events end here. Only those with lists need the whole structure. */
#define SHORT_SIZE (offsetof(struct event, callback) + sizeof((struct event *)0)->callback)

G_STATIC_ASSERT(sizeof(struct event) + SCHEMA_MAX_FIELDS * (MOST_TEXT + 1) <= WIRE_MOST_BYTES);

struct layout {
    size_t size;
    size_t texts[SCHEMA_MAX_FIELDS]; /* their offsets, and then 0 */
};

static const struct layout *layout_of(enum event_type type) {
    static struct layout layouts[MOST_TYPES];
    struct layout *layout = &layouts[type];
    if (layout->size)
        return layout;
    layout->size = SHORT_SIZE;
    const struct event_schema *schema = schema_of(type);
    for (size_t i = 0, texts = 0; schema && schema->fields[i].name; i++) {
        const struct field_schema *field = &schema->fields[i];
        if (field->shape == SHAPE_LIST || field->offset >= SHORT_SIZE)
            layout->size = sizeof(struct event);
        if (field->shape == SHAPE_TEXT)
            layout->texts[texts++] = field->offset;
    }
    return layout;
}

size_t wire_pack(const struct event *event, char *bytes) {
    const struct layout *layout = layout_of(event->type);
    char *end = mempcpy(bytes, event, layout->size);
    for (const size_t *offset = layout->texts; *offset; offset++) {
        const char *text = *(const char *const *)((const char *)event + *offset);
        end = mempcpy(end, text, strnlen(text, MOST_TEXT));
        *end++ = '\0';
    }
    return (size_t)(end - bytes);
}

bool wire_unpack(const char *bytes, size_t size, struct event *event) {
    if (size < SHORT_SIZE)
        return false;
    memcpy(event, bytes, SHORT_SIZE);
    const struct layout *layout = event->type < MOST_TYPES ? layout_of(event->type) : NULL;
    if (!layout || size < layout->size)
        return false;
    if (layout->size > SHORT_SIZE)
        memcpy(event, bytes, layout->size);
    size_t at = layout->size;
    for (const size_t *offset = layout->texts; *offset && at <= size; offset++) {
        *(const char **)((char *)event + *offset) = bytes + at;
        at += strnlen(bytes + at, size - at) + 1;
    }
    return at == size;
}
