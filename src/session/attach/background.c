#include "session/attach/background.h"

#include "session/attach/follower.h"
#include "session/attach/looks.h"
#include "session/attach/snapshots.h"
#include "session/lttng/control.h"
#include "session/lttng/create_session.h"
#include "session/lttng/daemon/home.h"
#include "session/lttng/daemon/sessiond.h"
#include "session/os/dirs.h"
#include "session/os/error.h"
#include "trace/recording.h"

#define SESSION_NAME "cbtrace-start"
#define HISTORY_SESSION_NAME "cbtrace-history"
#define DAEMON_DIED "lttng-sessiond died, or the session was destroyed, during the recording"

/* If the daemon dies, at most this much of the trace is lost. Each flush writes a page for each CPU
 * that has had an event. */
#define FLUSH_PERIOD_US 2000000

static void note_loss(struct recording *recording, const char *cause) {
    recording->incomplete = true;
    g_ptr_array_add(recording->notes, g_strdup_printf("The trace may lack events: %s.", cause));
}

static bool cannot_answer(const struct process_info *info) {
    return info->is_suspended && proc_scan_may_connect(info);
}

/* A thread that is halfway through an event keeps the daemon from its CPU's last packet. */
static void note_suspension(struct recording *recording, int pid) {
    g_autofree char *cause = g_strdup_printf(
        "process %d was suspended, and may have held back its last seconds. To be sure of those, "
        "continue a process before taking its trace",
        pid);
    note_loss(recording, cause);
}

/* Returns a recording.ini that lists the live processes. Call it before the events are taken: a
 * process that ends after that has no `exit` among them. */
static struct recording *list_processes(const char *home, const struct state_file *state) {
    struct recording *recording = recording_new();
    recording->relayed_to = g_strdup(state->relayed_to);
    recording->listed_ns = g_get_real_time() * 1000;
    recording->overwrites = state->flight || state->ring;
    g_autoptr(GPtrArray) processes = proc_scan_all(state->pids, home);
    for (unsigned i = 0; i < processes->len; i++) {
        struct process_info *info = processes->pdata[i];
        unsigned channels = recording->overwrites ? 2 : 1;
        if (info->has_tracer && !buffers_are_mapped(info, channels))
            buffers_check_descriptors(info, channels);
        struct recorded_process process = {.pid = info->inner_pid, .still_running = true};
        if (proc_scan_may_connect(info))
            g_array_append_val(recording->processes, process);
        if (cannot_answer(info))
            note_suspension(recording, info->pid);
        if (info->reach == REACH_LIMITED || info->reach == REACH_FEW_DESCRIPTORS) {
            recording->lacks_process = true;
            g_ptr_array_add(recording->notes,
                            g_strdup_printf("Process %d used CUDA but went unrecorded: %s.",
                                            info->pid, info->limit_problem));
        }
    }
    return recording;
}

/* NULL for a relay. */
static const char *local_folder(const struct state_file *state) {
    return state->relayed_to ? NULL : state->destination;
}

static void note_logged_errors(struct recording *recording, const char *home,
                               const struct state_file *state) {
    g_autofree char *work_dir = home_path(home, SESSIOND_DETACHED_WORK_DIR);
    struct sessiond_log logged = sessiond_log_read(work_dir, local_folder(state));
    g_autofree char *loss = sessiond_log_explain_loss(&logged, "use --max-size");
    if (loss)
        note_loss(recording, loss);
    else if (state->relayed_to && logged.relay_lost)
        note_loss(recording, "the connection to the relay broke. Check that lttng-relayd runs and "
                             "has room on its disk");
    else if (logged.channel_refused)
        note_loss(recording, "a process got no buffers. Enlarge /dev/shm, or raise `ulimit -n`");
}

/* A relayed recording has no folder here, and gets one only when a report needs its notes. */
static bool save_relayed(const struct recording *recording, const char *home,
                         const struct state_file *state, GError **error) {
    g_autofree char *folder = state_file_notes_folder(state, home);
    if (!folder || !(recording->incomplete || recording->lacks_process))
        return true;
    g_mkdir_with_parents(folder, 0700);
    return recording_save(recording, folder, error);
}

/* Saves and frees the recording. It goes to the snapshot `folder`, if any, and to the top folder,
 * which is a trace too: that of all its snapshots. */
static bool save(struct recording *recording, const char *home, const struct state_file *state,
                 const char *folder, GError **error) {
    bool saved = state->relayed_to ? save_relayed(recording, home, state, error)
                                   : (recording_save(recording, state->destination, error) &&
                                      (!folder || recording_save(recording, folder, error)));
    recording_free(recording);
    return saved;
}

/* Returns one that cannot answer its daemon, or 0. `pids` is as for proc_scan_all(). */
static int find_suspended(const GArray *pids, const char *home) {
    g_autoptr(GPtrArray) processes = proc_scan_all(pids, home);
    for (unsigned i = 0; i < processes->len; i++) {
        const struct process_info *info = processes->pdata[i];
        if (cannot_answer(info))
            return info->pid;
    }
    return 0;
}

static bool daemon_error(const char *home, const GError *failure, GError **error) {
    int suspended = find_suspended(NULL, home);
    if (suspended)
        return error_set(error,
                         "the lttng-sessiond of %s failed: %s. The recording goes on. Process %d "
                         "is suspended, by a signal or a debugger; continue it and try again",
                         home, failure->message, suspended);
    return error_set(error,
                     "the lttng-sessiond of %s failed: %s. The recording goes on. Try again; "
                     "first continue the daemon or the relay if it is frozen, or else kill the "
                     "daemon, and `cbtrace stop` keeps what was written",
                     home, failure->message);
}

static bool is_alive(const char *home, bool *alive, GError **error) {
    g_autoptr(GError) failure = NULL;
    int count = 0;
    *alive = false;
    if (home_has_listener(home) && !control_count_sessions(home, SESSION_NAME, &count, &failure))
        return daemon_error(home, failure, error);
    *alive = count > 0;
    return true;
}

static void close_dead_recording(const char *home, const struct state_file *state) {
    struct recording *recording = list_processes(home, state);
    note_loss(recording, DAEMON_DIED);
    save(recording, home, state, NULL, NULL);
    state_file_remove(home);
}

bool background_check_idle(struct shared_sessiond *sessiond, char **abandoned, GError **error) {
    g_autoptr(state_file_t) state = state_file_load(sessiond->home);
    bool alive;
    if (!state)
        return true;
    if (!is_alive(sessiond->home, &alive, error))
        return false;
    if (alive)
        return error_set(error, "a recording to %s already runs; end it with `cbtrace stop`",
                         state->destination);
    close_dead_recording(sessiond->home, state);
    *abandoned = g_strdup(state->destination);
    return true;
}

char *background_destination(const struct background_config *config) {
    if (!config->relay)
        return g_strdup(config->folder);
    g_autofree char *url = relay_url(config->relay);
    g_autofree char *path = relay_trace_path(config->relay);
    return g_strdup_printf("%s on the relay %s", path, url);
}

bool background_start(struct shared_sessiond *sessiond, const struct background_config *config,
                      GError **error) {
    g_autofree char *destination = background_destination(config);
    g_autofree char *relayed_to = config->relay ? relay_trace_place(config->relay) : NULL;
    struct state_file state = {.destination = destination,
                               .relayed_to = relayed_to,
                               .flight = config->sizes.in_memory,
                               .ring = config->sizes.events.file_size,
                               .summary = config->summary,
                               .pids = config->pids};
    /* Save it first, so that `stop` can end the session even if this command is killed. */
    if (!state_file_save(&state, sessiond->home, error))
        return false;
    g_autoptr(GError) failure = NULL;
    unsigned flush_period_us = config->summary ? SUMMARY_FLUSH_PERIOD_US : FLUSH_PERIOD_US;
    struct session_config session = {
        .content = config->summary ? CONTENT_SUMMARY : CONTENT_CALLBACKS,
        .name = SESSION_NAME,
        .folder = config->folder,
        .relay = config->relay,
        .sizes = config->sizes,
        .flush_period_us = config->sizes.in_memory ? 0 : flush_period_us,
        .no_frees = config->no_heap,
        .gpu_wait = config->gpu_wait,
        .only = config->only};
    if (config->summary)
        channel_sizes_fit_summary(&session.sizes);
    if (create_session(sessiond->home, &session, &failure)) {
        if (config->summary) /* what a process has counted before its first dump is left out */
            looks_await(config->pids, sessiond->home);
        save(list_processes(sessiond->home, &state), sessiond->home, &state, NULL, NULL);
        g_autofree char *list = home_path(sessiond->home, STATE_FILE_FOLLOWED);
        if (follower_start(sessiond->home, SESSION_NAME, config->pids, list, error))
            return true;
        control_destroy(sessiond->home, SESSION_NAME, NULL);
        state_file_remove(sessiond->home);
        return false;
    }
    state_file_remove(sessiond->home);
    g_autofree char *cure = config->relay ? relay_cure(config->relay) : NULL;
    return error_set(error, "lttng-sessiond did not start recording: %s. %s", failure->message,
                     cure ? cure : "Run `cbtrace doctor`");
}

static bool dump_state(const char *home, const struct state_file *state, GError **error) {
    g_autoptr(GError) failure = NULL;
    if (!control_statedump(home, SESSION_NAME, &failure))
        return daemon_error(home, failure, error);
    looks_await(state->pids, home);
    return true;
}

static bool take_events(const char *home, const struct state_file *state, const char *folder,
                        GError **error) {
    g_autoptr(GError) failure = NULL;
    struct rotation rotation;
    if (!(state->flight ? control_snapshot(home, SESSION_NAME, folder, &failure)
                        : control_rotate(home, SESSION_NAME, &rotation, &failure)))
        return daemon_error(home, failure, error);
    if (state->flight)
        snapshots_drop_unused(folder);
    /* A new ring has no earlier figures, so it counts from the first slice that it gets. */
    if (state->ring && state->summary && control_statedump(home, SESSION_NAME, NULL))
        looks_await(state->pids, home);
    /* With --max-size each rotation starts a new ring, so the closed one is moved, not linked. */
    return state->flight || state->relayed_to ||
           snapshots_fill(state->destination, folder, state->ring, error);
}

static char *snapshot(const char *home, const struct state_file *state, const char *wanted,
                      GError **error) {
    if (!dump_state(home, state, error))
        return NULL;
    g_autofree char *folder = state->relayed_to ? g_strdup(state->destination)
                              : wanted          ? g_strdup(wanted)
                                                : snapshots_make_next(state->destination, error);
    if (!folder)
        return NULL;
    struct recording *recording = list_processes(home, state);
    if (!take_events(home, state, folder, error)) {
        recording_free(recording);
        if (!state->relayed_to && !wanted && !dirs_size(folder))
            dirs_remove(folder);
        return NULL;
    }
    note_logged_errors(recording, home, state);
    if (state->flight)
        snapshots_add_notes(recording->notes, state->destination, home);
    return save(recording, home, state, folder, error) ? g_steal_pointer(&folder) : NULL;
}

char *background_snapshot(struct shared_sessiond *sessiond, const struct state_file *state,
                          const char *folder, GError **error) {
    bool alive;
    if (!is_alive(sessiond->home, &alive, error))
        return NULL;
    if (alive)
        return snapshot(sessiond->home, state, folder, error);
    error_set(error, DAEMON_DIED "; `cbtrace stop` keeps what was written");
    return NULL;
}

/* Stops the session and returns its destination. A failure to save recording.ini goes to
 * `unsaved`, since the session should end all the same. */
static char *finish_files(const char *home, const struct state_file *state, GError **unsaved,
                          GError **error) {
    if (!dump_state(home, state, error))
        return NULL;
    g_autoptr(GError) failure = NULL;
    struct recording *recording = list_processes(home, state);
    if (!control_stop(home, SESSION_NAME, local_folder(state), &failure)) {
        recording_free(recording);
        daemon_error(home, failure, error);
        return NULL;
    }
    note_logged_errors(recording, home, state);
    save(recording, home, state, NULL, unsaved);
    return g_strdup(state->destination);
}

char *background_stop(struct shared_sessiond *sessiond, const struct state_file *state,
                      GError **error) {
    const char *home = sessiond->home;
    bool alive;
    if (!is_alive(home, &alive, error))
        return NULL;
    if (!alive) {
        close_dead_recording(home, state);
        shared_sessiond_stop_if_idle(sessiond);
        error_set(error, DAEMON_DIED "; %s holds what was written before", state->destination);
        return dirs_size(state->destination) && !state->flight ? g_strdup(state->destination)
                                                               : NULL;
    }
    g_autoptr(GError) failure = NULL;
    g_autoptr(GError) unsaved = NULL;
    bool has_suspended = find_suspended(state->pids, home);
    g_autofree char *folder = state->flight ? snapshot(home, state, NULL, error)
                                            : finish_files(home, state, &unsaved, error);
    if (!folder)
        return NULL;
    /* The daemon would wait for a suspended process to let go of its buffers. */
    if (!control_destroy(home, SESSION_NAME, &failure) &&
        !(has_suspended && is_alive(home, &alive, NULL) && !alive)) {
        daemon_error(home, failure, error);
        return NULL;
    }
    state_file_remove(home);
    shared_sessiond_stop_if_idle(sessiond);
    if (unsaved)
        g_propagate_error(error, g_steal_pointer(&unsaved));
    return g_steal_pointer(&folder);
}

bool background_fetch_history(struct shared_sessiond *sessiond,
                              const struct background_config *config, GError **error) {
    const char *home = sessiond->home;
    struct session_config session = {.content = CONTENT_HISTORY,
                                     .name = HISTORY_SESSION_NAME,
                                     .folder = config->folder,
                                     .sizes = config->sizes,
                                     .only = config->only};
    channel_sizes_fit_summary(&session.sizes);
    g_autoptr(GError) failure = NULL;
    control_destroy(home, HISTORY_SESSION_NAME, NULL); /* of a command that was killed */
    if (!create_session(home, &session, &failure))
        return error_set(error, "lttng-sessiond did not start recording: %s. Run `cbtrace doctor`",
                         failure->message);
    looks_await(config->pids, home);
    struct state_file state = {.destination = (char *)config->folder, .pids = config->pids};
    struct recording *recording = list_processes(home, &state);
    if (!control_stop(home, HISTORY_SESSION_NAME, config->folder, &failure))
        note_loss(recording, failure->message);
    note_logged_errors(recording, home, &state);
    control_destroy(home, HISTORY_SESSION_NAME, NULL);
    return save(recording, home, &state, NULL, error);
}
