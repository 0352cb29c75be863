/* Reads CTF traces into models. Only this folder knows Babeltrace2. The caller owns a reader, and
 * one thread uses it at a time. Traces are never modified. */
#pragma once

#include "analysis/model.h"

struct reader;

struct reader *reader_new(GError **error);
void reader_free(struct reader *reader);

/* A name that the chunks of one trace share, for a folder that holds CTF metadata. g_free() it. */
char *reader_identify(struct reader *reader, const char *folder, GError **error);

/* Feeds the model every event of one trace, given as its chunks' folders, in order of time. */
bool reader_read(struct reader *reader, const GPtrArray *folders, struct model *model,
                 GError **error);
