/* Reads CTF traces into models. Only this folder knows Babeltrace2. The caller owns a reader, and
 * one thread uses it at a time. Traces are never modified. */
#pragma once

#include "analysis/model.h"

struct reader;

struct reader *reader_new(GError **error);
void reader_free(struct reader *reader);

/* `event` is NULL for a message that says nothing of use. */
typedef void event_taker(const struct event *event, void *data);

/* Both of these decode in the calling process, which a damaged trace can hang or abort: for a
 * trace from elsewhere, use salvage.h. This one gives NULL, or why it failed, for g_free(). */
char *reader_decode(struct reader *reader, const GPtrArray *folders, event_taker *take, void *data);

/* Feeds the model every event of one trace, given as its chunks' folders, in order of time. */
bool reader_read(struct reader *reader, const GPtrArray *folders, struct model *model,
                 GError **error);

/* Sets the error for a trace that cannot be read, with its cure. */
void reader_blame(const char *folder, const char *cause, GError **error);
