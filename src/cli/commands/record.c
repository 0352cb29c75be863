#include "base/format.h"
#include "base/status_name.h"
#include "cli/commands/commands.h"
#include "cli/hang_alert.h"
#include "cli/message.h"
#include "cli/options/flight.h"
#include "session/os/dirs.h"
#include "session/os/error.h"
#include "session/os/interrupt.h"
#include "session/record/diagnose.h"
#include "session/record/output_name.h"
#include "session/record/run_program.h"
#include "session/record/session.h"
#include <inttypes.h>

#define STATUS_OWN_FAILURE 125

static struct {
    const char *output, *relay_url;
    uint64_t flight_size;
    bool summary;
    struct tracing tracing;
} options;

/* Only the last --relay has to be well formed, so run() checks the rest. */
static char *parse_relay_url(const struct option_spec *option, const char *text) {
    *(const char **)option->target = text;
    return *text ? NULL : bad_value(option, text, "write " RELAY_SYNTAX);
}

static const struct option_spec option_table[] = {
    {"output", "DIR", parse_text, &options.output, .letter = 'o',
     .help = "a new or empty folder for the trace (default: cbtrace-PROGRAM-DATE-TIME). %h stands "
             "for the host, %p for the process id, %r for the rank and %% for %"},
    {"relay", "URL", parse_relay_url, &options.relay_url,
     .help = "stream the events to the lttng-relayd at " RELAY_SYNTAX},
    {"flight", "SIZE", parse_size, &options.flight_size,
     .help = "keep only the latest events, in SIZE of memory, such as 64M, and take a snapshot at "
             "the end; not with --relay"},
    SNAPSHOT_OPTIONS,
    SUMMARY_OPTION(&options.summary, "; not with --flight, --sample or --gpu-wait"),
    {"gpu-wait", "WHICH", parse_choice, &options.tracing.gpu_wait, .choices = "off, sample, all",
     .help = "the callbacks whose wait for the GPU is measured (default: sample, which is at most "
             "100 a second)"},
    {"sample", "N", parse_positive, &options.tracing.sample, .alias = "s",
     .help = "trace only one callback in N, chosen at random"},
    NO_HEAP_OPTION(&options.tracing.no_heap),
    {0},
};

/* If an interrupt caused the failure, the process dies of it here, and prints nothing. */
static int own_failure(const GError *error) {
    interrupt_deliver();
    message_line(stderr, "cbtrace: %s", error->message);
    return STATUS_OWN_FAILURE;
}

static char *format_gil_wait(const struct hang_event *event) {
    if (!event->holder_call)
        return g_strdup(event->wants_gil ? ". It waits for the GIL" : "");
    return g_strdup_printf(". It waits for the GIL, which thread %d holds in %s at %s",
                           event->holder, event->holder_call->api, event->holder_call->site);
}

static void print_stuck(const struct hang_event *event) {
    const struct named_site *named = event->named;
    g_autofree char *gil = format_gil_wait(event);
    if (event->returned)
        message_line(stderr, "cbtrace: callback %s has returned after all (process %d, thread %d)",
                     named->callable ? named->callable : named->function, event->pid,
                     event->thread);
    else
        message_line(stderr,
                     "cbtrace: callback %s is stuck: it has not returned for a second (process %d, "
                     "thread %d). It was given to %s at %s%s",
                     named->callable ? named->callable : named->function, event->pid, event->thread,
                     named->api, named->site, gil);
}

static void print_stall(const struct hang_event *event) {
    const struct named_site *named = event->named;
    g_autofree char *why =
        event->status
            ? g_strdup_printf("its context has failed with %s", status_describe(event->status).text)
            : g_strdup("the GPU work before has not ended for two seconds");
    message_line(stderr,
                 "cbtrace: stream 0x%" PRIx64 " has stalled with %s callback%s pending (process "
                 "%d): %s. The oldest, %s, was given to %s at %s",
                 event->stream, COUNT(event->stalled), PLURAL(event->stalled, "s"), event->pid, why,
                 named->callable ? named->callable : named->function, named->api, named->site);
}

static void print_involved(const struct named_thread *thread) {
    g_autofree char *text = named_thread_describe(thread);
    const char *place = named_thread_place(thread);
    message_line(stderr, "cbtrace:   %s%s%s", text, place ? ", at " : "", place ? place : "");
}

static void print_hang(const struct hang_event *event) {
    if (event->involved)
        print_involved(event->involved);
    else if (event->stalled)
        print_stall(event);
    else
        print_stuck(event);
}

/* A service may run for weeks before the report says so. One process stands for all that follow. */
static void print_unrecorded(int pid, const char *word, const char *detail, void *session) {
    static bool printed;
    g_autofree char *cause = printed ? NULL : diagnose_notice(session, word, detail);
    if (!cause)
        return;
    printed = true;
    message_line(stderr, "cbtrace: process %d runs on unrecorded: %s", pid, cause);
}

static void print_relay_hint(const struct relay *relay, const char *folder) {
    g_autofree char *url = relay_url(relay);
    g_autofree char *path = relay_trace_path(relay);
    message_line(stderr,
                 "cbtrace: the events went to %s. There, in the output folder of lttng-relayd "
                 "(by default ~/lttng-traces), run `cbtrace report %s`",
                 url, path);
    message_line(stderr, "cbtrace: name a copy of %s too: it says how the processes ended", folder);
}

/* Writes a provisional recording.ini, in case `record` is killed. On a disk that fills up, it also
 * reserves room for the final one. */
static void save_provisional(const struct session *session, const struct program *program) {
    struct recording *recording = diagnose_provisional(session, program);
    recording_save(recording, session->folder, NULL);
    recording_free(recording);
}

/* The flight recorder is that of `start`, in the private daemon, so `snapshot --pid` finds it. */
static bool start_flight(const struct session *session, GError **error) {
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(int));
    struct background_config config = {
        .folder = session->folder, .pids = all, .no_heap = options.tracing.no_heap};
    struct shared_sessiond sessiond;
    if (!channel_sizes_choose(&config.sizes, options.flight_size, 0, NULL, error) ||
        !shared_sessiond_open(&sessiond, session->sessiond.home, error))
        return false;
    bool started = watcher_start_recording(&snapshot_options, &sessiond, &config, error);
    shared_sessiond_close(&sessiond);
    return started;
}

static char *finish_flight(const char *home, GError **error) {
    struct shared_sessiond sessiond;
    if (!shared_sessiond_open(&sessiond, home, error))
        return NULL;
    g_autoptr(state_file_t) state = state_file_load(home);
    char *snapshot = state ? background_stop(&sessiond, state, error) : NULL;
    if (!state)
        error_set(error, "`cbtrace stop` ended the recording before the program did");
    shared_sessiond_close(&sessiond);
    watcher_stop(home);
    return snapshot;
}

static void finish_recording(struct session *session, const struct program *program,
                             const char *folder) {
    g_autoptr(GError) error = NULL;
    struct recording *recording = diagnose_recording(session, program);
    const struct relay *relay = session->relay;
    g_autofree char *snapshot = g_strdup(session->last_snapshot);
    session_close(session);
    recording_remove(folder);
    bool saved = recording_save(recording, folder, &error) &&
                 (!snapshot || recording_save(recording, snapshot, &error));
    if (!saved)
        message_line(stderr, "cbtrace: %s", error->message);

    run_program_release_signals(program);
    bool reported = !relay && report_summary(snapshot ? snapshot : folder, stderr);
    /* The report shows the notes only if it could read them. */
    for (unsigned i = 0; !(saved && reported) && i < recording->notes->len; i++)
        message_line(stderr, "cbtrace: %s", (const char *)recording->notes->pdata[i]);
    if (relay)
        print_relay_hint(relay, folder);
    else if (!reported)
        message_line(stderr, "cbtrace: the trace is kept in %s", folder);
    recording_free(recording);
}

static int record(const struct relay *relay, char **command) {
    g_autoptr(GError) error = NULL;
    struct program program;
    run_program_prepare(&program, command);
    g_autofree char *task_problem = rlimits_task_problem(&program.limits);
    if (task_problem) {
        message_line(stderr, "cbtrace: %s", task_problem);
        return STATUS_OWN_FAILURE;
    }

    g_autofree char *output = options.output ? output_name_expand(options.output, &error) : NULL;
    if (error)
        return own_failure(error);
    interrupt_defer(); /* so that a Ctrl-C before the program starts leaves no folder */
    bool created;
    g_autofree char *folder = dirs_claim(output, command[0], &created, &error);
    if (!folder)
        return own_failure(error);
    struct session *session = session_open(folder, relay, options.summary,
                                           options.flight_size ? finish_flight : NULL, &error);
    if (session && options.flight_size && !start_flight(session, &error))
        g_clear_pointer(&session, session_close);
    if (!session) {
        dirs_unclaim(folder, created);
        return own_failure(error);
    }

    save_provisional(session, &program);
    g_auto(GStrv) environment = session_environment(session, &options.tracing);
    struct child alert =
        hang_alert_start(session->notices_path, print_hang, print_unrecorded, session);
    bool ran = run_program(&program, environment, &error);
    hang_alert_stop(&alert);
    if (ran) {
        finish_recording(session, &program, folder);
        return program.status;
    }
    watcher_cancel(session->sessiond.home, folder);
    session_close(session);
    recording_remove(folder);
    dirs_unclaim(folder, created);
    int status = own_failure(error);
    return program.status ? program.status : status;
}

static int run(const struct command *command, char **program) {
    if (!program[0])
        return usage_error(command, "name a program, as in `cbtrace record -- ./app`");
    if (options.flight_size && options.relay_url)
        return usage_error(command, "--flight does not go with --relay");
    if (snapshot_options.triggers->len && !options.flight_size)
        return usage_error(command, SNAPSHOT_ON_NEEDS_FLIGHT);
    const char *clash = options.flight_size                          ? "--flight"
                        : options.tracing.sample > 1                 ? "--sample"
                        : asks_for_markers(options.tracing.gpu_wait) ? "--gpu-wait"
                                                                     : NULL;
    if (options.summary && clash)
        return usage_error(command, SUMMARY_CLASHES, clash);
    if (!options.tracing.gpu_wait)
        options.tracing.gpu_wait = "sample";
    g_autoptr(GError) error = NULL;
    struct relay relay;
    if (options.relay_url && !relay_parse(options.relay_url, &relay, &error))
        return own_failure(error);
    return record(options.relay_url ? &relay : NULL, program);
}

const struct command record_command = {
    .name = "record",
    .purpose = "run a program and record its CUDA host callbacks",
    .operands = "-- PROGRAM [ARG...]",
    .description = "Runs PROGRAM, records the CUDA host callbacks of it and its descendants, and "
                   "prints a short report on standard error. Exits as PROGRAM did.",
    .example = "cbtrace record -o my-trace -- ./app --batch 8",
    .options = option_table,
    .options_first = true,
    .bad_usage_status = STATUS_OWN_FAILURE,
    .run = run,
};
