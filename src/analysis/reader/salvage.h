/* Reads all that can be read of traces that may be damaged, several at a time. It never modifies
 * one, and decodes a sound one once. Any one thread. */
#pragma once

#include "analysis/reader/reader.h"

struct reading {
    const GPtrArray *folders; /* char *: the chunks of one trace; borrowed */
    struct model *model;      /* empty if it failed */
    GPtrArray *notes;         /* char *: sentences on what was left out */
    char *failure;            /* why none of it can be read; else NULL */
};

/* The caller owns it. */
struct reading *reading_new(const GPtrArray *folders, enum group_by by);
void reading_free(struct reading *reading);

/* Fills in each struct reading. False only for a fault that is not in a trace. */
bool salvage_all(struct reader *reader, const GPtrArray *readings, GError **error);
