#include "tracer/python/objects.h"

#include <stdio.h>

#define STATE_WIDTH(state) ((state) >> 2 & 7)
#define STATE_COMPACT 0x20
#define STATE_ASCII 0x40

/* NULL for an instance of a subclass, whose text lies elsewhere. */
static const unsigned char *text_of(const struct layout *layout, const void *string,
                                    size_t *width) {
    uint64_t state = word_at(string, STRING_STATE);
    *width = STATE_WIDTH(state);
    if (!(state & STATE_COMPACT))
        return NULL;
    return (const unsigned char *)string +
           (state & STATE_ASCII ? layout->ascii_data : layout->wide_data);
}

uint64_t string_fingerprint(const struct layout *layout, const void *string) {
    size_t width, length = word_at(string, OBJECT_LENGTH);
    const unsigned char *text = text_of(layout, string, &width);
    /* The last eight bytes; before a shorter text lies the rest of the header. */
    size_t size = length * width, missing = size < 8 ? 8 - size : 0;
    uint64_t tail = text && size ? word_at(text, (ptrdiff_t)size - 8) >> 8 * missing : 0;
    return ((uintptr_t)string + (length << 48)) ^ tail * 0xd6e8feb86659fd93U;
}

uint64_t code_fingerprint(const struct layout *layout, const void *code) {
    const void *lines = pointer_at(code, layout->code_lines);
    uint64_t size = word_at(lines, OBJECT_LENGTH);
    uint64_t table = (size < 8 ? 0 : word_at(lines, BYTES_DATA + (ptrdiff_t)size - 8)) + size;
    uint64_t names = string_fingerprint(layout, pointer_at(code, layout->code_file)) * 3 +
                     string_fingerprint(layout, pointer_at(code, layout->code_name));
    return fingerprint_add(names + ((uint64_t)code_first_line(layout, code) << 40), table) +
           (uintptr_t)code;
}

static size_t encode(uint32_t letter, unsigned char *bytes) {
    /* Python keeps the bytes of a file name that are not UTF-8 in this range. */
    if (letter < 0x80 || (letter >= 0xdc80 && letter <= 0xdcff)) {
        bytes[0] = letter ? (unsigned char)letter : '?';
        return 1;
    }
    size_t count = letter < 0x800 ? 2 : letter < 0x10000 ? 3 : 4;
    for (size_t i = count - 1; i > 0; i--, letter >>= 6)
        bytes[i] = 0x80 | (letter & 0x3f);
    bytes[0] = (unsigned char)(0xff00 >> count | letter);
    return count;
}

__attribute__((no_sanitize("address", "thread"))) void
string_copy(const struct layout *layout, const void *string, char *text, size_t size) {
    size_t width, length = word_at(string, OBJECT_LENGTH), used = 0;
    const unsigned char *letters = text_of(layout, string, &width);
    for (size_t i = 0; letters && i < length && used + 4 < size; i++) {
        uint32_t letter = 0;
        for (size_t byte = 0; byte < width && byte < sizeof letter; byte++)
            letter |= (uint32_t)letters[i * width + byte] << 8 * byte;
        used += encode(letter, (unsigned char *)text + used);
    }
    snprintf(text + used, size - used, "%s", letters ? "" : "?");
}
