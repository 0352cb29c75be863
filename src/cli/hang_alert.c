#include "cli/hang_alert.h"

#include "cli/hang_notice.h"
#include "protocol/notices.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define PERIOD_MS 100
#define TIMEOUT_MS 1000

struct listener {
    hang_callback *callback;
    notice_visitor *visit;
    void *data; /* for `visit` */
    struct symbolizer *symbolizer;
    GHashTable *reported; /* the set of "PID WORD PLACES" */
    GHashTable *hanging;  /* "PID THREAD" -> struct named_site */
    GHashTable *silenced; /* the set of pids whose latest hang was not reported */
    bool program_ended;
    struct hang_event gil; /* from a NOTICE_GIL, kept for that process's next notice */
};

/* Each hang is reported once for its site, and so are its threads. */
static bool is_news(struct listener *listener, int pid, const char *word, const char *places) {
    bool news = *places && !listener->program_ended &&
                g_hash_table_add(listener->reported, g_strdup_printf("%d %s%s", pid, word, places));
    if (news)
        g_hash_table_remove(listener->silenced, GINT_TO_POINTER(pid));
    else
        g_hash_table_add(listener->silenced, GINT_TO_POINTER(pid));
    return news;
}

static void on_stalled(struct listener *listener, int pid, const char *detail) {
    char *rest;
    struct hang_event event = {.pid = pid, .stalled = g_ascii_strtoull(detail, &rest, 10)};
    event.status = (int)strtol(rest, &rest, 10);
    event.stream = g_ascii_strtoull(rest, &rest, 16);
    if (!event.stalled || !is_news(listener, pid, event.status ? "failed" : NOTICE_STALLED, rest))
        return;
    event.named = hang_notice_name(listener->symbolizer, rest + 1);
    listener->callback(&event);
}

static void on_thread(struct listener *listener, int pid, const char *detail) {
    char *rest;
    struct named_thread thread = {.pid = pid, .thread = (int)strtol(detail, &rest, 10)};
    unsigned long kind = strtoul(rest, &rest, 10);
    thread.owner = (int)strtol(rest, &rest, 10);
    const char *places = strchr(rest, '\t');
    if (*rest != ' ' || !places || kind >= WAIT_KINDS ||
        g_hash_table_contains(listener->silenced, GINT_TO_POINTER(pid)))
        return;
    g_autofree char *name = g_strndup(rest + 1, places - rest - 1);
    thread.name = name;
    thread.waits_for = (enum wait_kind)kind;
    thread.stack = places[1] ? hang_notice_name(listener->symbolizer, places + 1) : NULL;
    listener->callback(&(struct hang_event){.pid = pid, .involved = &thread});
}

static void on_stuck(struct listener *listener, int pid, const char *word, const char *detail) {
    char *places;
    int thread = (int)strtol(detail, &places, 10);
    g_autofree char *who = g_strdup_printf("%d %d", pid, thread);
    const struct named_site *named = g_hash_table_lookup(listener->hanging, who);
    struct hang_event event = {.pid = pid};
    if (listener->gil.pid == pid) {
        event = listener->gil;
        listener->gil.pid = 0;
    }
    if (g_str_equal(word, NOTICE_UNSTUCK) && named) {
        listener->callback(&(struct hang_event){named, pid, thread, .returned = true});
        g_hash_table_remove(listener->hanging, who);
    } else if (g_str_equal(word, NOTICE_GIL)) {
        named = *places ? hang_notice_name(listener->symbolizer, places + 1) : NULL;
        listener->gil = (struct hang_event){
            .pid = pid, .wants_gil = true, .holder_call = named, .holder = thread};
    } else if (g_str_equal(word, NOTICE_STUCK) && is_news(listener, pid, word, places)) {
        event.named = named = hang_notice_name(listener->symbolizer, places + 1);
        event.thread = thread;
        listener->callback(&event);
        g_hash_table_insert(listener->hanging, g_steal_pointer(&who), (void *)named);
    }
}

static void on_notice(int pid, const char *word, const char *detail, void *data) {
    struct listener *listener = data;
    if (!listener->program_ended)
        listener->visit(pid, word, detail, listener->data);
    if (g_str_equal(word, NOTICE_STALLED))
        on_stalled(listener, pid, detail);
    else if (g_str_equal(word, NOTICE_THREAD))
        on_thread(listener, pid, detail);
    else
        on_stuck(listener, pid, word, detail);
}

static _Noreturn void listen_for_hangs(struct child *self, const char *notices,
                                       hang_callback *callback, notice_visitor *visit, void *data) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    child_close_files(self);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    struct listener listener = {
        .callback = callback,
        .visit = visit,
        .data = data,
        .symbolizer = symbolizer_new(),
        .reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .silenced = g_hash_table_new(NULL, NULL),
        .hanging = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (struct notice_file *file = notice_file_open(notices); file && !listener.program_ended;) {
        listener.program_ended =
            poll(&(struct pollfd){.fd = self->socket, .events = POLLIN}, 1, PERIOD_MS) > 0;
        notice_file_read(file, on_notice, &listener);
    }
    _exit(0);
}

struct child hang_alert_start(const char *notices, hang_callback *callback, notice_visitor *visit,
                              void *data) {
    /* Its signals stay blocked, so that it outlasts a Ctrl-C that the program survives. */
    struct child alert;
    if (child_fork(&alert, "cbtrace-alarm", NULL) && alert.pid == 0)
        listen_for_hangs(&alert, notices, callback, visit, data);
    return alert;
}

void hang_alert_stop(struct child *alert) {
    char byte;
    if (alert->pid && shutdown(alert->socket, SHUT_WR) == 0)
        child_receive(alert, &byte, 1, TIMEOUT_MS);
    child_kill(alert);
}
