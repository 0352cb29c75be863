#include "session/control.h"

#include "session/deadline.h"
#include "session/failure.h"
#include "session/folder.h"
#include "session/request.h"

#include <lttng/lttng.h>
#include <string.h>
#include <unistd.h>

#define SESSION_NAME "cbtrace"
#define CHANNEL_NAME "callbacks"
#define STILL_WRITING "its buffers could not be emptied"

/* What a killed daemon, or a process killed in mid-write, can take with it. Under the second that
 * makes a callback stuck, so that a `spent` lost in that way accuses nobody. */
#define FLUSH_PERIOD_US 500000

struct request {
    const char *folder;
    const struct relay *relay;
    const struct buffers *buffers;
};

/* Otherwise it is written last, and no event can be read without it. */
static int flush_metadata_often(struct lttng_handle *handle, struct lttng_domain *domain) {
    struct lttng_channel *channel = lttng_channel_create(domain);
    if (!channel)
        return -LTTNG_ERR_NOMEM;
    g_strlcpy(channel->name, "metadata", sizeof channel->name);
    channel->attr.overwrite = 0;
    channel->attr.subbuf_size = (uint64_t)getpagesize();
    channel->attr.num_subbuf = 2;
    channel->attr.switch_timer_interval = FLUSH_PERIOD_US / 2;
    lttng_channel_set_monitor_timer_interval(channel, 0);
    return lttng_enable_channel(handle, channel);
}

static int enable_events(const struct buffers *buffers) {
    /* Per process: with shared buffers, one killed as it writes would stall all the others. */
    struct lttng_domain domain = {.type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_PID};
    struct lttng_handle *handle = lttng_create_handle(SESSION_NAME, &domain);
    struct lttng_channel *channel = lttng_channel_create(&domain);
    struct lttng_event *event = lttng_event_create();
    if (!handle || !channel || !event)
        return -LTTNG_ERR_NOMEM;

    g_strlcpy(channel->name, CHANNEL_NAME, sizeof channel->name);
    channel->attr.overwrite = 0;
    channel->attr.subbuf_size = buffers->part_size;
    channel->attr.num_subbuf = buffers->parts;
    lttng_channel_set_monitor_timer_interval(channel, 0);
    channel->attr.switch_timer_interval = FLUSH_PERIOD_US;
    int result = lttng_enable_channel(handle, channel);
    if (result >= 0)
        result = flush_metadata_often(handle, &domain);
    if (result < 0)
        return result;

    g_strlcpy(event->name, "cbtrace:*", sizeof event->name);
    event->type = LTTNG_EVENT_TRACEPOINT;
    event->loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL;
    event->loglevel = -1;
    return lttng_enable_event(handle, event, CHANNEL_NAME);
}

static const char *start(const void *argument, G_GNUC_UNUSED void *answer) {
    const struct request *request = argument;
    struct lttng_session_descriptor *session =
        request->relay ? relay_session_descriptor(request->relay, SESSION_NAME)
                       : lttng_session_descriptor_local_create(SESSION_NAME, request->folder);
    if (!session)
        return request->relay ? "its host has no address" : "it does not take the folder's path";
    enum lttng_error_code created = lttng_create_session_ext(session);
    int result = created == LTTNG_OK ? enable_events(request->buffers) : -(int)created;
    if (result >= 0)
        result = lttng_start_tracing(SESSION_NAME);
    return result < 0 ? lttng_strerror(result) : NULL;
}

/* The library's own wait sleeps 200 ms at a time. */
static const char *stop(G_GNUC_UNUSED const void *argument, G_GNUC_UNUSED void *answer) {
    gint64 deadline = deadline_in(DEADLINE_SECONDS / 2);
    int result = lttng_stop_tracing_no_wait(SESSION_NAME);
    if (result < 0 && result != -LTTNG_ERR_TRACE_ALREADY_STOPPED)
        return lttng_strerror(result);
    while ((result = lttng_data_pending(SESSION_NAME)) > 0)
        if (!deadline_nap(deadline))
            return STILL_WRITING;
    return result < 0 ? lttng_strerror(result) : NULL;
}

bool control_start(const char *home, const char *folder, const struct relay *relay,
                   const struct buffers *buffers, GError **error) {
    return request_run(home, start, &(struct request){folder, relay, buffers}, NULL, 0, error);
}

bool control_finish(const char *home, const char *folder, GError **error) {
    for (;;) {
        g_autoptr(GError) failure = NULL;
        uint64_t before = folder_size(folder);
        if (request_run(home, stop, NULL, NULL, 0, &failure))
            return true;
        /* A slow disk is waited for as long as the trace grows. */
        if (strcmp(failure->message, STILL_WRITING) != 0 || folder_size(folder) == before)
            return session_fail(error, "%s", failure->message);
    }
}
