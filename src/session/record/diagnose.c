#include "session/record/diagnose.h"

#include "base/install_paths.h"
#include "protocol/notices.h"
#include "session/os/dirs.h"
#include "session/os/rlimits.h"
#include "session/record/preload_check.h"
#include "session/record/read_notices.h"

#include <string.h>

#define MAX_PIDS_NAMED 8

static void G_GNUC_PRINTF(2, 3) note(struct recording *recording, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_ptr_array_find_with_equal_func(recording->notes, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(recording->notes, text);
}

static char *name_processes(const GArray *pids) {
    GString *text = g_string_new(pids->len == 1 ? "Process" : "Processes");
    for (unsigned i = 0; i < MIN(pids->len, MAX_PIDS_NAMED); i++)
        g_string_append_printf(text, "%s %d", i ? "," : "", g_array_index(pids, int, i));
    if (pids->len > MAX_PIDS_NAMED)
        g_string_append_printf(text, " and %u more", pids->len - MAX_PIDS_NAMED);
    return g_string_free(text, FALSE);
}

static char *shell_command(char **words) {
    GString *command = g_string_new(NULL);
    for (; *words; words++) {
        size_t plain = strspn(*words, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_");
        g_autofree char *quoted = plain && !(*words)[plain] ? NULL : g_shell_quote(*words);
        g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted ? quoted : *words);
    }
    return g_string_free(command, FALSE);
}

/* Looks for the preload, which neither a zombie nor a new owner of the pid has mapped. */
static bool still_runs(int pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *maps = NULL;
    return g_file_get_contents(path, &maps, NULL, NULL) && strstr(maps, LAYOUT_PRELOAD);
}

static void note_load_failures(struct recording *recording, const struct notices *notices,
                               const char *path) {
    if (!notices->readable)
        note(recording,
             "%s was removed during the recording, so a process that was not recorded "
             "would go unnoticed. Set TMPDIR to a folder that nothing cleans.",
             path);
    recording->lacks_process |= notices->no_tracer->len > 0;
    for (unsigned i = 0; i < notices->no_tracer->len; i++)
        note(recording, "A process used CUDA, but the tracer could not be loaded into it: %s. %s",
             (const char *)notices->no_tracer->pdata[i], LAYOUT_TRACER_CURE);
}

static char *explain_few_descriptors(unsigned limit, const struct buffers *buffers) {
    return g_strdup_printf("a limit of %u open files left too few for the buffers of %u CPUs. "
                           "Raise it with `ulimit -n %u`",
                           limit, buffers->cpus, MAX(buffers_advised_fd_limit(buffers), 2 * limit));
}

char *diagnose_notice(const struct session *session, const char *word, const char *detail) {
    if (g_str_equal(word, NOTICE_FEW_DESCRIPTORS))
        return explain_few_descriptors((unsigned)g_ascii_strtoull(detail, NULL, 10),
                                       &session->buffers);
    if (g_str_equal(word, NOTICE_LIMIT))
        return rlimits_explain_notice(detail);
    if (g_str_equal(word, NOTICE_NO_TRACER))
        return g_strdup_printf("the tracer could not be loaded into it: %s", detail);
    if (g_str_equal(word, NOTICE_DESCRIPTORS_TAKEN))
        return g_strdup("it took LTTng's descriptors, by dup2 or a raw system call");
    return NULL;
}

static void note_descriptors(struct recording *recording, const struct notices *notices,
                             const struct buffers *buffers) {
    g_autoptr(GArray) cut_off = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) fd_limited = g_array_new(FALSE, FALSE, sizeof(int));
    unsigned limit = 0;
    for (unsigned i = 0; i < recording->processes->len; i++) {
        const struct recorded_process *process =
            &g_array_index(recording->processes, struct recorded_process, i);
        void *its_limit = g_hash_table_lookup(notices->fd_limited, GINT_TO_POINTER(process->pid));
        if (process->cut_off)
            g_array_append_val(cut_off, process->pid);
        if (its_limit)
            g_array_append_val(fd_limited, process->pid);
        limit = MAX(limit, GPOINTER_TO_UINT(its_limit));
    }
    if (cut_off->len) {
        g_autofree char *who = name_processes(cut_off);
        note(recording,
             "%s took LTTng's descriptors, by dup2 or a raw system call, and went unrecorded from "
             "then on. Do that before the first CUDA call, or use close, closefrom or close_range.",
             who);
    }
    if (fd_limited->len) {
        g_autofree char *who = name_processes(fd_limited);
        g_autofree char *cause = explain_few_descriptors(limit, buffers);
        recording->lacks_process = true;
        note(recording, "%s used CUDA but went unrecorded: %s.", who, cause);
    }
}

static int compare_pids(const void *one, const void *other) {
    return GPOINTER_TO_INT(one) - GPOINTER_TO_INT(other);
}

/* Adds one note for each kind of limit, with the figures of the lowest pid that met it. */
static void note_limit_notices(struct recording *recording, GHashTable *details,
                               const char *effect) {
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_keys(details), compare_pids);
    g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);
    for (const GList *first = all; first; first = first->next) {
        const char *detail = g_hash_table_lookup(details, first->data);
        if (!g_hash_table_add(noted, GINT_TO_POINTER(*detail)))
            continue;
        g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(int));
        for (const GList *each = first; each; each = each->next)
            if (*(const char *)g_hash_table_lookup(details, each->data) == *detail)
                g_array_append_vals(pids, &(int){GPOINTER_TO_INT(each->data)}, 1);
        g_autofree char *who = name_processes(pids);
        g_autofree char *cause = rlimits_explain_notice(detail);
        note(recording, "%s %s: %s.", who, effect, cause);
    }
}

static void note_limits(struct recording *recording, const struct notices *notices,
                        const struct buffers *buffers) {
    note_limit_notices(recording, notices->limited, "used CUDA but went unrecorded");
    note_limit_notices(recording, notices->no_heap_watch, "had no heap watch");
    recording->lacks_process |= g_hash_table_size(notices->limited) > 0;
    if (buffers->shrunk_by && notices->processes->len > g_hash_table_size(notices->limited))
        note(recording,
             "`%s` made the buffers smaller. If events are lost, raise it, or lower only the soft "
             "limit (`ulimit -S`).",
             buffers->shrunk_by);
}

/* Returns pid -> number of traces. A relay's folder cannot be seen from here, and a flight recorder
 * has one trace for all, so with those every process that said it was recording counts as traced.
 */
static GHashTable *traced_processes(const struct session *session, const struct notices *notices) {
    if (!session->relay && !session->finish_flight)
        return dirs_count_traces(session->folder);
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < notices->processes->len; i++) {
        void *pid =
            GINT_TO_POINTER(g_array_index(notices->processes, struct recorded_process, i).pid);
        if (!g_hash_table_contains(notices->not_recording, pid))
            g_hash_table_insert(counts, pid, GINT_TO_POINTER(G_MAXINT));
    }
    return counts;
}

static void note_endings(struct recording *recording, const struct program *program) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(int));
    /* From the end: of a pid's entries, all but the last were replaced by exec. */
    for (unsigned i = recording->processes->len; i-- > 0;) {
        struct recorded_process *process =
            &g_array_index(recording->processes, struct recorded_process, i);
        if (!g_hash_table_add(seen, GINT_TO_POINTER(process->pid)))
            continue;
        if (process->pid == program->pid) {
            process->signal = program->signal;
            process->died_ns = program->ended_ns;
        } else if (still_runs(process->pid)) {
            process->still_running = true;
            g_array_prepend_val(running, process->pid);
        }
    }
    if (running->len) {
        g_autofree char *who = name_processes(running);
        note(recording,
             "%s used CUDA and still ran when the program ended, which ends the recording. To "
             "record all of it, have the program wait for its children.",
             who);
    }
}

static char *why_unrecorded(const struct session *session) {
    char *problem = buffers_problem(&session->buffers);
    if (problem)
        return problem;
    struct sessiond_log logged = sessiond_log_read(session->sessiond.home, NULL);
    if (logged.no_descriptors)
        return g_strdup("The buffers did not fit the limit on open files. Raise `ulimit -n`.");
    g_autofree char *size =
        g_format_size_full(buffers_total(&session->buffers), G_FORMAT_SIZE_IEC_UNITS);
    if (logged.no_space || logged.channel_refused)
        return g_strdup_printf("The buffers did not fit: each process needs %s of /dev/shm. Free "
                               "some, or enlarge it (docker run --shm-size).",
                               size);
    return g_strdup("A process must reach the daemon: leave it LTTNG_HOME, and keep it under the "
                    "same user and out of containers that hide that folder.");
}

static void note_unrecorded(struct recording *recording, const struct session *session,
                            const struct notices *notices) {
    g_autoptr(GHashTable) traces = traced_processes(session, notices);
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) late = g_array_new(FALSE, FALSE, sizeof(int));
    for (unsigned i = 0; i < recording->processes->len; i++) {
        int pid = g_array_index(recording->processes, struct recorded_process, i).pid;
        int left = GPOINTER_TO_INT(g_hash_table_lookup(traces, GINT_TO_POINTER(pid)));
        if (g_hash_table_contains(notices->limited, GINT_TO_POINTER(pid)))
            continue;
        if (left)
            g_hash_table_insert(traces, GINT_TO_POINTER(pid), GINT_TO_POINTER(left - 1));
        else if (!g_hash_table_contains(notices->fd_limited, GINT_TO_POINTER(pid)))
            g_array_append_val(missing, pid);
        if (left && g_hash_table_remove(notices->not_recording, GINT_TO_POINTER(pid)))
            g_array_append_val(late, pid);
    }
    if (late->len) {
        g_autofree char *who = name_processes(late);
        recording->incomplete = true;
        note(recording,
             "%s did not wait for the daemon, so the first events may be missing. Leave "
             "LTTNG_UST_REGISTER_TIMEOUT as cbtrace sets it.",
             who);
    }
    if (missing->len) {
        g_autofree char *who = name_processes(missing);
        g_autofree char *cause = why_unrecorded(session);
        recording->lacks_process = true;
        note(recording, "%s used CUDA but went unrecorded. %s", who, cause);
    }
}

static void note_no_cuda(struct recording *recording, const struct program *program) {
    g_autofree char *problem = preload_check(program->command[0]);
    note(recording, "Nothing was recorded: %s",
         problem ? problem
                 : "no CUDA was loaded, by the program or by a child before the program ended. If "
                   "a child should have, check that it is given LD_PRELOAD and " NOTICES_VARIABLE
                   "; sudo, ssh and `env -i` drop them.");
}

static struct recording *recording_of(const struct session *session,
                                      const struct program *program) {
    struct recording *recording = recording_new();
    recording->command = shell_command(program->command);
    recording->overwrites = session->finish_flight;
    if (session->relay)
        recording->relayed_to = relay_trace_place(session->relay);
    return recording;
}

struct recording *diagnose_provisional(const struct session *session,
                                       const struct program *program) {
    struct recording *recording = recording_of(session, program);
    note(recording, "`cbtrace record` was killed, or still runs, so the trace stops before the "
                    "program did. To end a recording whole, end the program, or send `record` any "
                    "signal but SIGKILL.");
    return recording;
}

static void adopt_snapshot_notes(struct recording *recording, const char *snapshot) {
    struct recording *own = recording_load(snapshot, NULL);
    if (!own)
        return;
    recording->incomplete |= own->incomplete;
    recording->lacks_process |= own->lacks_process;
    for (unsigned i = 0; i < own->notes->len; i++)
        note(recording, "%s", (const char *)own->notes->pdata[i]);
    recording_free(own);
}

struct recording *diagnose_recording(struct session *session, const struct program *program) {
    struct recording *recording = recording_of(session, program);
    /* Examine the processes before the stop: one that ends after it has no `exit` event. */
    struct notices notices = read_notices(session->notices_path);
    g_array_append_vals(recording->processes, notices.processes->data, notices.processes->len);
    note_load_failures(recording, &notices, session->notices_path);
    note_descriptors(recording, &notices, &session->buffers);
    note_limits(recording, &notices, &session->buffers);
    note_endings(recording, program);

    g_autoptr(GError) error = NULL;
    if (!session_finish(session, &error)) {
        recording->incomplete = true;
        note(recording, "The trace may lack events: %s.", error->message);
    } else {
        note_unrecorded(recording, session, &notices);
    }
    if (session->last_snapshot)
        adopt_snapshot_notes(recording, session->last_snapshot);
    g_autoptr(GHashTable) traces = dirs_count_traces(session->folder);
    if (notices.readable && !notices.processes->len && !recording->lacks_process &&
        !g_hash_table_size(traces))
        note_no_cuda(recording, program);
    notices_clear(&notices);
    return recording;
}
