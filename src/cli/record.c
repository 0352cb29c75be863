#include "cli/commands.h"
#include "cli/message.h"
#include "session/folder.h"
#include "session/outcome.h"
#include "session/program.h"
#include "session/session.h"

#include <getopt.h>

#define STATUS_OWN_FAILURE 125

static const char usage[] =
    "Usage: cbtrace record [-o DIR] [--no-heap] -- PROGRAM [ARG...]\n\n"
    "Runs PROGRAM, records the CUDA host callbacks of it and its descendants, and prints a short\n"
    "report on standard error. Exits as PROGRAM did.\n\n"
    "  -o, --output DIR   a new or empty folder for the trace\n"
    "                     (default: cbtrace-PROGRAM-DATE-TIME)\n"
    "  --no-heap          do not follow each user_data from its allocation to its release\n";

static int own_failure(const GError *error) {
    message_line(stderr, "cbtrace: %s", error->message);
    return STATUS_OWN_FAILURE;
}

static void conclude(struct session *session, const struct program *program, const char *folder) {
    g_autoptr(GError) error = NULL;
    struct recording *recording = outcome_collect(session, program);
    session_close(session);
    bool saved = recording_save(recording, folder, &error);
    if (!saved)
        message_line(stderr, "cbtrace: %s", error->message);

    program_release_signals(program);
    bool reported = report_summary(folder, stderr);
    /* The report shows the notes only if it could read them. */
    for (unsigned i = 0; !(saved && reported) && i < recording->notes->len; i++)
        message_line(stderr, "cbtrace: %s", (const char *)recording->notes->pdata[i]);
    if (!reported)
        message_line(stderr, "cbtrace: the trace is kept in %s", folder);
    recording_free(recording);
}

static int record(const char *output, bool watch_heap, char **command) {
    g_autoptr(GError) error = NULL;
    struct program program;
    program_prepare(&program, command);

    bool created;
    g_autofree char *folder = folder_claim(output, command[0], &created, &error);
    if (!folder)
        return own_failure(error);
    struct session *session = session_open(folder, &error);
    if (!session) {
        folder_unclaim(folder, created);
        return own_failure(error);
    }

    g_auto(GStrv) environment = session_environment(session, watch_heap);
    if (program_run(&program, environment, &error)) {
        conclude(session, &program, folder);
        return program.status;
    }
    message_line(stderr, "cbtrace: %s", error->message);
    session_close(session);
    folder_unclaim(folder, created);
    return program.status ? program.status : STATUS_OWN_FAILURE;
}

int command_record(int argc, char **argv) {
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"no-heap", no_argument, NULL, 'H'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *output = NULL;
    bool watch_heap = true;
    /* Not GOption: it re-encodes arguments, and the program's own must pass untouched. */
    for (int option; (option = getopt_long(argc, argv, "+:o:h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(usage, stdout);
            return 0;
        }
        if (option == 'H') {
            watch_heap = false;
            continue;
        }
        if (option != 'o' || !*optarg) {
            message_line(stderr, "cbtrace record: %s '%s'; see `cbtrace record --help`",
                         option == '?' ? "unknown option" : "a folder must follow",
                         option == '?' ? argv[optind - 1] : "-o");
            return STATUS_OWN_FAILURE;
        }
        output = optarg;
    }
    if (optind == argc) {
        message_line(stderr, "cbtrace record: name a program, as in `cbtrace record -- ./app`");
        return STATUS_OWN_FAILURE;
    }
    return record(output, watch_heap, argv + optind);
}
