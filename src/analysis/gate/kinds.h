/* The kinds of finding that a condition or a suppression may name. Any thread. */
#pragma once

#include <stdbool.h>

/* The kind as reports spell it, in static storage; NULL if there is none. Case does not matter. */
const char *kind_find(const char *name);

/* Whether it is about a context that was lost, and not one that was misused or slow. */
bool kind_is_leak(const char *kind);

/* All of them, with commas. g_free() the result. */
char *kind_names(void);
