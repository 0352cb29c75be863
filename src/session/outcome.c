#include "session/outcome.h"

#include "session/executable.h"
#include "session/folder.h"
#include "session/layout.h"
#include "tracepoints/notices.h"

#include <stdlib.h>
#include <string.h>

#define MOST_PIDS_NAMED 8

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
    for (unsigned i = 0; i < MIN(pids->len, MOST_PIDS_NAMED); i++)
        g_string_append_printf(text, "%s %d", i ? "," : "", g_array_index(pids, int, i));
    if (pids->len > MOST_PIDS_NAMED)
        g_string_append_printf(text, " and %u more", pids->len - MOST_PIDS_NAMED);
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

/* Neither a zombie nor a stranger that was given the same id has the preload mapped. */
static bool still_runs(int pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *maps = NULL;
    return g_file_get_contents(path, &maps, NULL, NULL) && strstr(maps, LAYOUT_PRELOAD);
}

/* Returns whether any process used CUDA. Adds the pids that no daemon had answered to `unheard`. */
static bool read_notices(struct recording *recording, const char *path, GHashTable *unheard) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        note(recording,
             "%s was removed during the recording, so a process that was not recorded "
             "would go unnoticed. Set TMPDIR to a folder that nothing cleans.",
             path);
        return true;
    }
    bool used_cuda = false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", 3);
        if (g_strv_length(words) < 3)
            continue;
        if (!strcmp(words[1], NOTICE_NO_TRACER)) {
            note(recording,
                 "A process used CUDA, but the tracer could not be loaded into it: %s. %s",
                 words[2], LAYOUT_TRACER_CURE);
            used_cuda = true;
        } else if (!strcmp(words[1], NOTICE_RECORDING) || !strcmp(words[1], NOTICE_NOT_RECORDING)) {
            struct recorded_process process = {.tag = (uint32_t)strtoul(words[2], NULL, 10),
                                               .pid = (int)strtol(words[0], NULL, 10)};
            g_array_append_val(recording->processes, process);
            if (!strcmp(words[1], NOTICE_NOT_RECORDING))
                g_hash_table_add(unheard, GINT_TO_POINTER(process.pid));
            used_cuda = true;
        }
    }
    return used_cuda;
}

static void note_fates(struct recording *recording, const struct program *program) {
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

static void note_unrecorded(struct recording *recording, const struct session *session,
                            GHashTable *unheard) {
    g_autoptr(GHashTable) traces = folder_traced_processes(session->folder);
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) late = g_array_new(FALSE, FALSE, sizeof(int));
    for (unsigned i = 0; i < recording->processes->len; i++) {
        int pid = g_array_index(recording->processes, struct recorded_process, i).pid;
        int left = GPOINTER_TO_INT(g_hash_table_lookup(traces, GINT_TO_POINTER(pid)));
        if (left)
            g_hash_table_insert(traces, GINT_TO_POINTER(pid), GINT_TO_POINTER(left - 1));
        else
            g_array_append_val(missing, pid);
        if (left && g_hash_table_remove(unheard, GINT_TO_POINTER(pid)))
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
    if (!missing->len)
        return;

    g_autofree char *who = name_processes(missing);
    g_autofree char *cause = buffers_problem(&session->buffers);
    g_autofree char *log = daemon_log(&session->daemon);
    g_autofree char *size =
        g_format_size_full(buffers_total(&session->buffers), G_FORMAT_SIZE_IEC_UNITS);
    if (!cause && strstr(log, "Too many open files"))
        cause = g_strdup("The buffers did not fit the limit on open files. Raise `ulimit -n`.");
    if (!cause && (strstr(log, "No space left") || strstr(log, "Error creating UST channel")))
        cause = g_strdup_printf("The buffers did not fit: each process needs %s of /dev/shm. Free "
                                "some, or enlarge it (docker run --shm-size).",
                                size);
    note(recording, "%s used CUDA but went unrecorded. %s", who,
         cause ? cause
               : "A process must reach the daemon: leave it LTTNG_HOME, and keep it under the same "
                 "user and out of containers that hide that folder.");
}

static void note_no_cuda(struct recording *recording, const struct program *program) {
    g_autofree char *problem = executable_problem(program->command[0]);
    note(recording, "Nothing was recorded: %s",
         problem ? problem
                 : "no CUDA was loaded, by the program or by a child before the program ended. If "
                   "a child should have, check that it is given LD_PRELOAD and " NOTICES_VARIABLE
                   "; sudo, ssh and `env -i` drop them.");
}

struct recording *outcome_collect(struct session *session, const struct program *program) {
    struct recording *recording = recording_new();
    recording->command = shell_command(program->command);
    /* Before the stop: a process that ends after it leaves no exit in the trace. */
    g_autoptr(GHashTable) unheard = g_hash_table_new(NULL, NULL);
    bool used_cuda = read_notices(recording, session->notices, unheard);
    note_fates(recording, program);

    g_autoptr(GError) error = NULL;
    if (!session_finish(session, &error)) {
        recording->incomplete = true;
        note(recording, "The trace may lack events: %s.", error->message);
    } else {
        note_unrecorded(recording, session, unheard);
    }
    g_autoptr(GHashTable) traces = folder_traced_processes(session->folder);
    if (!used_cuda && !g_hash_table_size(traces))
        note_no_cuda(recording, program);
    return recording;
}
