#include "analysis/gate/kinds.h"

#include <glib.h>

static const struct {
    const char *name;
    bool leak;
} kinds[] = {
    {"never-fired", true},          {"not-freed", true},       {"growing", true},
    {"rejected-not-freed", true},   {"never-destroyed", true}, {"freed-before-firing", false},
    {"replayed-after-free", false}, {"stuck", false},          {"cuda-call-in-callback", false},
    {"fired-with-error", false},    {"blocks-others", false},
};

const char *kind_find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_ascii_strcasecmp(kinds[i].name, name) == 0)
            return kinds[i].name;
    return NULL;
}

bool kind_is_leak(const char *kind) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i].name, kind))
            return kinds[i].leak;
    return false;
}

char *kind_names(void) {
    GString *names = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", kinds[i].name);
    return g_string_free(names, FALSE);
}
