#include "session/attach/snapshots.h"

#include "base/list_folder.h"
#include "session/lttng/daemon/home.h"
#include "session/os/dirs.h"
#include "session/os/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "snapshot-"

void snapshots_add_notes(GPtrArray *notes, const char *recording, const char *home) {
    g_autofree char *path = g_build_filename(recording, WATCHER_NOTES, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_ptr_array_add(notes, g_strdup(*line));
    g_autofree char *lock_path = home_path(home, WATCHER_LOCK);
    int lock = open(lock_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (lock < 0 || flock(lock, LOCK_SH | LOCK_NB) == 0)
        g_ptr_array_add(notes,
                        g_strdup("The process cbtrace-watcher has died, so --snapshot-on took no "
                                 "snapshot since. Begin a new recording."));
    if (lock >= 0)
        close(lock);
}

static unsigned highest_number(const char *recording) {
    g_autoptr(GDir) entries = g_dir_open(recording, 0, NULL);
    guint64 highest = 0, number;
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_prefix(name, PREFIX) &&
            g_ascii_string_to_unsigned(name + strlen(PREFIX), 10, 1, G_MAXINT, &number, NULL))
            highest = MAX(highest, number);
    return (unsigned)highest;
}

char *snapshots_make_next(const char *recording, GError **error) {
    /* A flight recorder goes on even if its folder has been removed. */
    g_mkdir_with_parents(recording, 0700);
    for (unsigned n = highest_number(recording) + 1;; n++) {
        g_autofree char *folder = g_strdup_printf("%s/" PREFIX "%u", recording, n);
        if (mkdir(folder, 0700) == 0)
            return g_steal_pointer(&folder);
        if (errno != EEXIST) {
            error_set(error, "cannot make %s: %s. The recording goes on; fix that and try again",
                      folder, g_strerror(errno));
            return NULL;
        }
    }
}

static bool declares_no_event(const char *metadata) {
    static const char provider[] = "cbtrace:";
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_get_contents(metadata, &bytes, &size, NULL) && size &&
           !memmem(bytes, size, provider, strlen(provider));
}

void snapshots_drop_unused(const char *folder) {
    g_autofree char *metadata = g_build_filename(folder, "metadata", NULL);
    if (declares_no_event(metadata)) {
        dirs_remove(folder);
        return;
    }
    g_autoptr(GPtrArray) below = list_folder(folder, G_FILE_TEST_IS_DIR, NULL);
    for (guint i = 0; i < below->len; i++)
        snapshots_drop_unused(below->pdata[i]);
}

static int copy(const char *from, const char *to) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, NULL);
    bool copied = file && g_file_set_contents_full(to, g_mapped_file_get_contents(file),
                                                   (gssize)g_mapped_file_get_length(file),
                                                   G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return copied ? 0 : errno ? errno : EIO;
}

/* Moves the entries of `from` into `to`, or hard-links the files below it. To another file system
 * it copies them. Returns 0 or an errno. */
static int share(const char *from, const char *to, bool move) {
    g_autoptr(GDir) entries = g_dir_open(from, 0, NULL);
    if (!entries)
        return link(from, to) == 0 ? 0 : errno == EXDEV ? copy(from, to) : errno;
    int failure = mkdir(to, 0700) == 0 ? 0 : errno;
    for (const char *name; !failure && (name = g_dir_read_name(entries));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *target = g_build_filename(to, name, NULL);
        if (move && rename(source, target) == 0)
            continue;
        failure = move && errno != EXDEV ? errno : share(source, target, false);
        if (move && !failure)
            dirs_remove(source);
    }
    return failure;
}

bool snapshots_fill(const char *recording, const char *snapshot, bool move, GError **error) {
    g_autofree char *from = g_build_filename(recording, CHUNKS_FOLDER, NULL);
    g_autofree char *to = g_build_filename(snapshot, CHUNKS_FOLDER, NULL);
    int failure = share(from, to, move);
    return !failure || error_set(error, "cannot fill %s: %s. The events so far are in %s", snapshot,
                                 g_strerror(failure), from);
}
