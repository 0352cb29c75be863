#include "cli/message.h"

void message_line(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = text; *at;) {
        gunichar character = g_utf8_get_char_validated(at, -1);
        if (g_unichar_validate(character) && g_unichar_isprint(character)) {
            g_string_append_unichar(line, character);
            at = g_utf8_next_char(at);
        } else {
            g_string_append_printf(line, "\\x%02x", (unsigned char)*at++);
        }
    }
    fprintf(out, "%s\n", line->str);
}
