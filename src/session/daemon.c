#include "session/daemon.h"

#include "session/deadline.h"
#include "session/failure.h"
#include "session/folder.h"
#include "session/layout.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define DAEMON_NAME "lttng-sessiond"
#define LOG_NAME "log"
#define LOG_EXCERPT 400

static char **with_path(char **environment, const char *name, const char *folder,
                        const char *file) {
    g_autofree char *path = g_build_filename(folder, file, NULL);
    return g_environ_setenv(environment, name, path, TRUE);
}

/* From nothing, since the caller's LD_PRELOAD and LTTNG_ settings are meant for other processes. */
static char **daemon_environment(const char *home, const char *bundle) {
    g_autofree char *preload = layout_preload_path(LAYOUT_DAEMON_PRELOAD, home);
    char **environment = g_environ_setenv(NULL, "LD_PRELOAD", preload, TRUE);
    environment = g_environ_setenv(environment, "LTTNG_HOME", home, TRUE);
    if (bundle) {
        environment = with_path(environment, "LTTNG_CONSUMERD64_BIN", bundle, "lttng-consumerd");
        return with_path(environment, "LTTNG_SESSION_CONFIG_XSD_PATH", bundle, NULL);
    }
    /* What an LTTng installed outside the system's folders runs on. */
    const char *kept[] = {"LD_LIBRARY_PATH", "LTTNG_CONSUMERD64_BIN", "LTTNG_CONSUMERD64_LIBDIR",
                          "LTTNG_SESSION_CONFIG_XSD_PATH"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            environment = g_environ_setenv(environment, kept[i], g_getenv(kept[i]), TRUE);
    return environment;
}

static char *find_installed(void) {
    char *found = g_find_program_in_path(DAEMON_NAME);
    if (!found && g_file_test("/usr/bin/" DAEMON_NAME, G_FILE_TEST_IS_EXECUTABLE))
        return g_strdup("/usr/bin/" DAEMON_NAME);
    return found;
}

static void explain(struct daemon *daemon, const char *program, enum keeper_start result,
                    GError **error) {
    if (result == KEEPER_NO_PROCESS) {
        session_fail(error, "cannot start %s: %s; check `ulimit -u` and `ulimit -n`", program,
                     g_strerror(errno));
        folder_remove(daemon->home);
        return;
    }
    g_autofree char *log = daemon_log(daemon);
    g_strdelimit(g_strstrip(log), "\n", ' ');
    session_fail(error, "%s %s%s%s; check that lttng-tools 2.13 is properly installed", program,
                 result == KEEPER_DAEMON_ENDED
                     ? "ended as it started"
                     : "was not ready in " G_STRINGIFY(DEADLINE_SECONDS) " seconds",
                 *log ? ": " : "", log + MAX(strlen(log), LOG_EXCERPT) - LOG_EXCERPT);
}

bool daemon_start(struct daemon *daemon, GError **error) {
    g_autofree char *bundle = layout_path(LAYOUT_BUNDLED_LTTNG);
    bool bundled = g_file_test(bundle, G_FILE_TEST_IS_DIR);
    g_autofree char *program =
        bundled ? g_build_filename(bundle, DAEMON_NAME, NULL) : find_installed();
    if (!program)
        return session_fail(error, DAEMON_NAME " is not in PATH; install the package lttng-tools");
    daemon->home = folder_make_private(error);
    if (!daemon->home)
        return false;

    /* An empty folder to load sessions from, in place of the user's and the system's. */
    g_autofree char *no_sessions = g_build_filename(daemon->home, "sessions", NULL);
    mkdir(no_sessions, 0700);
    char *command[] = {program, "--no-kernel", "--sig-parent", "--load", no_sessions, NULL};
    g_auto(GStrv) environment = daemon_environment(daemon->home, bundled ? bundle : NULL);
    g_autofree char *log = g_build_filename(daemon->home, LOG_NAME, NULL);
    enum keeper_start result =
        keeper_start(&daemon->keeper, command, environment, log, daemon->home);
    if (result == KEEPER_READY)
        return true;
    explain(daemon, program, result, error);
    daemon_stop(daemon);
    return false;
}

void daemon_stop(struct daemon *daemon) {
    keeper_dismiss(&daemon->keeper);
    g_clear_pointer(&daemon->home, g_free);
}

char *daemon_log(const struct daemon *daemon) {
    g_autofree char *path = g_build_filename(daemon->home, LOG_NAME, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}
