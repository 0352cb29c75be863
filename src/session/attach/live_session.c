#include "session/attach/live_session.h"

#include "session/attach/follower.h"
#include "session/attach/shared_sessiond.h"
#include "session/attach/snapshots.h"
#include "session/lttng/control.h"
#include "session/lttng/create_session.h"
#include "session/lttng/daemon/home.h"
#include "session/os/child.h"
#include "session/os/dirs.h"
#include "session/os/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Starts the name of the session, and of a link to its folder that lies among the daemon's files.
 */
#define NAME_PREFIX "top-"

/* If chunks are not taken, each buffer overwrites its own files. A busy CPU fills them in 1.5 s. */
#define FILE_SIZE (UINT64_C(16) << 20)

struct live_session {
    struct shared_sessiond sessiond;
    char *name, *folder, *archives, *chunk;
    int lock; /* on the folder: it shows other commands that the session is in use */
    struct child cleanup;
    gint64 rotated_at_us;
};

static char *name_for(const char *folder) {
    g_autofree char *base = g_path_get_basename(folder);
    return g_strconcat(NAME_PREFIX, base, NULL);
}

/* Removes a session and its folder. If the daemon is frozen the link stays, and the next `top`
 * tries again. One that is dying may listen until it has been asked. */
static void destroy(const char *home, const char *name, const char *folder) {
    bool destroyed =
        !home_has_listener(home) || control_destroy(home, name, NULL) || !home_has_listener(home);
    dirs_remove(folder);
    g_autofree char *link = home_path(home, name);
    if (destroyed)
        unlink(link);
}

static void destroy_if_abandoned(const char *home, const char *name) {
    g_autofree char *link = home_path(home, name);
    g_autofree char *folder = g_file_read_link(link, NULL);
    g_autofree char *expected = folder ? name_for(folder) : NULL;
    struct stat status;
    if (!folder || strcmp(expected, name) != 0 || lstat(link, &status) != 0 ||
        status.st_uid != geteuid())
        return;
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 ? errno == ENOENT : flock(lock, LOCK_EX | LOCK_NB) == 0)
        destroy(home, name, folder);
    if (lock >= 0)
        close(lock);
}

static void destroy_abandoned(const char *home) {
    g_autofree char *folder = home_path(home, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_prefix(name, NAME_PREFIX "cbtrace-"))
            destroy_if_abandoned(home, name);
}

static void clean_up(struct live_session *session) {
    if (session->folder)
        destroy(session->sessiond.home, session->name, session->folder);
    shared_sessiond_stop_if_idle(&session->sessiond);
}

/* The child waits for end-of-file on its socket, which means that the command was killed. */
static bool start_cleanup_process(struct live_session *session, GError **error) {
    if (!child_fork(&session->cleanup, "cbtrace-guard", error))
        return false;
    if (session->cleanup.pid)
        return true;
    setsid();
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        child_redirect(stream, "/dev/null");
    char byte;
    if (TEMP_FAILURE_RETRY(read(session->cleanup.socket, &byte, 1)) == 0)
        clean_up(session);
    _exit(0);
}

static bool make_folder(struct live_session *session, GError **error) {
    session->folder = home_make_temporary(error);
    if (!session->folder)
        return false;
    session->name = name_for(session->folder);
    session->archives = g_build_filename(session->folder, CHUNKS_FOLDER, NULL);
    session->lock = open(session->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    g_autofree char *link = home_path(session->sessiond.home, session->name);
    return (session->lock >= 0 && flock(session->lock, LOCK_EX) == 0 &&
            symlink(session->folder, link) == 0) ||
           error_set(error, "cannot link %s to %s: %s; check LTTNG_HOME and TMPDIR", link,
                     session->folder, g_strerror(errno));
}

static bool begin(struct live_session *session, const GArray *pids, bool summary,
                  GPtrArray **processes, GError **error) {
    if (!shared_sessiond_start(&session->sessiond, error))
        return false;
    destroy_abandoned(session->sessiond.home);
    if (!make_folder(session, error) || !start_cleanup_process(session, error))
        return false;
    *processes = shared_sessiond_reach(&session->sessiond, pids, error);
    if (!*processes || !buffers_check_processes(*processes, 1, false, error))
        return false;
    struct buffers buffers = buffers_for(*processes);
    struct session_config config = {.content =
                                        summary ? CONTENT_LIVE_SUMMARY : CONTENT_LIVE_CALLBACKS,
                                    .name = session->name,
                                    .folder = session->folder,
                                    .sizes = channel_sizes_default(&buffers),
                                    .gpu_wait = "off",
                                    .only = pids->len ? *processes : NULL};
    config.sizes.events.file_size = FILE_SIZE;
    if (summary)
        channel_sizes_fit_summary(&config.sizes);
    g_autofree char *buffer_problem = buffers_problem(&buffers);
    g_autoptr(GError) failure = NULL;
    if (!create_session(session->sessiond.home, &config, &failure))
        return error_set(error, "lttng-sessiond did not start recording: %s. %s", failure->message,
                         buffer_problem ? buffer_problem : "Run `cbtrace doctor`.");
    session->rotated_at_us = g_get_monotonic_time();
    shared_sessiond_unlock(&session->sessiond);
    g_autofree char *list = g_build_filename(session->folder, "pids", NULL);
    return follower_start(session->sessiond.home, session->name, pids, list, error);
}

struct live_session *live_session_open(const GArray *pids, bool summary, GPtrArray **processes,
                                       GError **error) {
    g_autofree char *home = shared_sessiond_find_home(pids, error);
    struct shared_sessiond sessiond;
    if (!home || !shared_sessiond_open(&sessiond, home, error))
        return NULL;
    struct live_session *session = g_new(struct live_session, 1);
    *session = (struct live_session){.sessiond = sessiond, .lock = -1};
    if (!begin(session, pids, summary, processes, error))
        g_clear_pointer(&session, live_session_close);
    return session;
}

void live_session_close(struct live_session *session) {
    clean_up(session);
    child_kill(&session->cleanup);
    if (session->lock >= 0)
        close(session->lock);
    shared_sessiond_close(&session->sessiond);
    g_free(session->name);
    g_free(session->folder);
    g_free(session->archives);
    g_free(session->chunk);
    g_free(session);
}

static bool daemon_error(const struct live_session *session, const GError *failure,
                         GError **error) {
    return error_set(error,
                     "lttng-sessiond died, froze or could not write in %s (%s). The processes "
                     "run on; check the disk, and run `cbtrace top` again",
                     session->folder, failure->message);
}

bool live_session_next_chunk(struct live_session *session, struct live_chunk *chunk,
                             GError **error) {
    if (session->chunk)
        dirs_remove(session->chunk);
    g_clear_pointer(&session->chunk, g_free);
    struct rotation rotation;
    g_autoptr(GError) failure = NULL;
    if (!control_rotate(session->sessiond.home, session->name, &rotation, &failure))
        return daemon_error(session, failure, error);
    g_autoptr(GDir) entries = g_dir_open(session->archives, 0, NULL);
    const char *name = entries ? g_dir_read_name(entries) : NULL;
    session->chunk = g_build_filename(session->archives, name ? name : "none", NULL);
    *chunk = (struct live_chunk){
        session->chunk, 1000 * (uint64_t)(rotation.began_us - session->rotated_at_us),
        1000 * (uint64_t)(rotation.ended_us - rotation.began_us), rotation.discarded};
    session->rotated_at_us = rotation.began_us;
    return true;
}

bool live_session_statedump(struct live_session *session, GError **error) {
    g_autoptr(GError) failure = NULL;
    return control_statedump(session->sessiond.home, session->name, &failure) ||
           daemon_error(session, failure, error);
}
