/* The snapshots in a recording's folder, and the closed chunks they are made of. Any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Where LTTng puts the closed chunks, in the recording's folder. */
#define CHUNKS_FOLDER "archives"

/* The watcher (watcher.h) keeps sentences for the next snapshot in the first, one a line, in the
 * recording's folder. It locks the second (see home_path), and ends once that is removed. */
#define WATCHER_NOTES "snapshots.txt"
#define WATCHER_LOCK "cbtrace-watcher.lock"

/* Adds the watcher's sentences to `notes`, which owns them, and one more if the watcher has died.
 */
void snapshots_add_notes(GPtrArray *notes, const char *recording, const char *home);

/* Makes the `snapshot-N` after the highest, for its owner only. The caller frees the path. */
char *snapshots_make_next(const char *recording, GError **error);

/* Removes from a flight recorder's new snapshot the buffers that no process could open. They hold
 * no event, and their metadata does not describe them, so they would read as damaged. */
void snapshots_drop_unused(const char *folder);

/* Gives the snapshot every closed chunk: as hard links, or by moving them. */
bool snapshots_fill(const char *recording, const char *snapshot, bool move, GError **error);
