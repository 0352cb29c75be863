#include "session/standing_control.h"

#include "session/deadline.h"
#include "session/request.h"

#include <lttng/lttng.h>
#include <string.h>
#include <unistd.h>

#define SESSION "cbtrace-start"
#define PATIENCE (DEADLINE_SECONDS - 1)

/* A process writes its state at once, and what hangs a beat of 100 ms later. */
#define DESCRIBING (400 * G_TIME_SPAN_MILLISECOND)

/* The most that a dying daemon takes along. Each write-out costs a page, even of an idle process.
 */
#define WRITE_OUT_EVERY (2 * G_TIME_SPAN_SECOND)

/* What a busy ring must not overwrite. The last is left out everywhere by --no-heap. */
static char *apart[] = {"cbtrace:process",     "cbtrace:module",  "cbtrace:site",
                        "cbtrace:python_line", "cbtrace:context", "cbtrace:context_error",
                        "cbtrace:pending",     "cbtrace:hold",    "cbtrace:running",
                        "cbtrace:waiting",     "cbtrace:remark",  "cbtrace:untraced",
                        "cbtrace:described",   "cbtrace:cut_off", "cbtrace:free"};
#define STATE_EVENTS ((int)G_N_ELEMENTS(apart) - 1)

static int add_channel(struct lttng_handle *handle, const char *name,
                       const struct channel_plan *plan, bool overwrite) {
    struct lttng_channel *channel = lttng_channel_create(&handle->domain);
    if (!channel)
        return -LTTNG_ERR_NOMEM;
    g_strlcpy(channel->name, name, sizeof channel->name);
    channel->attr.overwrite = overwrite;
    channel->attr.switch_timer_interval = overwrite ? 0 : WRITE_OUT_EVERY;
    channel->attr.subbuf_size = plan->part_size;
    channel->attr.num_subbuf = plan->parts;
    channel->attr.tracefile_size = plan->file_size;
    channel->attr.tracefile_count = plan->file_size ? PLAN_FILES : 0;
    lttng_channel_set_monitor_timer_interval(channel, 0);
    return lttng_enable_channel(handle, channel);
}

static int add_events(struct lttng_handle *handle, const char *channel, const char *pattern,
                      int exceptions, char **excepted) {
    struct lttng_event *event = lttng_event_create();
    if (!event)
        return -LTTNG_ERR_NOMEM;
    g_strlcpy(event->name, pattern, sizeof event->name);
    event->type = LTTNG_EVENT_TRACEPOINT;
    event->loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL;
    event->loglevel = -1;
    return lttng_enable_event_with_exclusions(handle, event, channel, NULL, exceptions, excepted);
}

static int add_channels(const struct standing_setup *setup) {
    const struct plan *plan = &setup->plan;
    /* Buffers of a process go with it, but shared ones stall if one is killed as it writes. */
    struct lttng_domain domain = {.type = LTTNG_DOMAIN_UST,
                                  .buf_type = plan->in_memory ? LTTNG_BUFFER_PER_UID
                                                              : LTTNG_BUFFER_PER_PID};
    struct lttng_handle *handle = lttng_create_handle(SESSION, &domain);
    if (!handle)
        return -LTTNG_ERR_NOMEM;
    int moved = plan->state.parts ? STATE_EVENTS : 0;
    int result = add_channel(handle, "callbacks", &plan->events, plan->in_memory);
    if (result >= 0)
        result = add_events(handle, "callbacks", "cbtrace:*", moved + !setup->watch_heap,
                            apart + STATE_EVENTS - moved);
    /* For the timer. Otherwise it is written last, and no event can be read without it. */
    if (result >= 0 && !plan->in_memory)
        result =
            add_channel(handle, "metadata", &(struct channel_plan){2, getpagesize(), 0}, false);
    if (result >= 0 && moved)
        result = add_channel(handle, "state", &plan->state, plan->in_memory);
    for (int i = 0; result >= 0 && i < moved; i++)
        result = add_events(handle, "state", apart[i], 0, NULL);
    return result;
}

static int choose_processes(const GArray *pids) {
    struct lttng_process_attr_tracker_handle *tracker;
    enum lttng_error_code found = lttng_session_get_tracker_handle(
        SESSION, LTTNG_DOMAIN_UST, LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID, &tracker);
    if (found != LTTNG_OK)
        return -(int)found;
    enum lttng_process_attr_tracker_handle_status status =
        lttng_process_attr_tracker_handle_set_tracking_policy(tracker,
                                                              LTTNG_TRACKING_POLICY_INCLUDE_SET);
    for (unsigned i = 0; status >= 0 && i < pids->len; i++)
        status = lttng_process_attr_virtual_process_id_tracker_handle_add_pid(
            tracker, g_array_index(pids, int, i));
    return status < 0 ? -LTTNG_ERR_UNK : 0;
}

static const char *create(const void *argument, G_GNUC_UNUSED void *answer) {
    const struct standing_setup *setup = argument;
    struct lttng_session_descriptor *session =
        setup->relay            ? relay_session_descriptor(setup->relay, SESSION)
        : setup->plan.in_memory ? lttng_session_descriptor_snapshot_create(SESSION)
                                : lttng_session_descriptor_local_create(SESSION, setup->folder);
    if (!session)
        return setup->relay ? "the relay's host has no address"
                            : "it does not take the folder's path";
    enum lttng_error_code created = lttng_create_session_ext(session);
    if (created != LTTNG_OK)
        return request_failure(-(int)created);
    int result = add_channels(setup);
    if (result >= 0 && setup->pids->len)
        result = choose_processes(setup->pids);
    if (result >= 0)
        result = lttng_start_tracing(SESSION);
    if (result < 0)
        lttng_destroy_session_no_wait(SESSION);
    return request_failure(result);
}

static const char *look_for(G_GNUC_UNUSED const void *argument, void *answer) {
    struct lttng_session *sessions;
    int count = lttng_list_sessions(&sessions);
    for (int i = 0; i < count; i++)
        *(bool *)answer |= !strcmp(sessions[i].name, SESSION);
    return request_failure(count);
}

static const char *describe(G_GNUC_UNUSED const void *argument, G_GNUC_UNUSED void *answer) {
    int result = lttng_regenerate_statedump(SESSION);
    if (result >= 0)
        g_usleep(DESCRIBING);
    /* An earlier `stop` may have got that far. */
    return result == -LTTNG_ERR_SESSION_NOT_STARTED ? NULL : request_failure(result);
}

static const char *copy_memory(const void *folder, G_GNUC_UNUSED void *answer) {
    struct lttng_snapshot_output *output = lttng_snapshot_output_create();
    int result = output ? lttng_snapshot_output_set_local_path(folder, output) : -LTTNG_ERR_NOMEM;
    if (result >= 0)
        result = lttng_snapshot_record(SESSION, output, 0);
    return result == -LTTNG_ERR_SNAPSHOT_NODATA ? NULL : request_failure(result);
}

static const char *rotate(G_GNUC_UNUSED const void *argument, G_GNUC_UNUSED void *answer) {
    struct lttng_rotation_handle *rotation;
    int result = lttng_rotate_session(SESSION, NULL, &rotation);
    if (result < 0)
        return request_failure(result);
    enum lttng_rotation_state state = LTTNG_ROTATION_STATE_ONGOING;
    gint64 deadline = deadline_in(PATIENCE);
    while (lttng_rotation_handle_get_state(rotation, &state) == LTTNG_ROTATION_STATUS_OK &&
           state == LTTNG_ROTATION_STATE_ONGOING && deadline_nap(deadline))
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    return state == LTTNG_ROTATION_STATE_COMPLETED ? NULL : "its files could not be closed";
}

static const char *halt(G_GNUC_UNUSED const void *argument, G_GNUC_UNUSED void *answer) {
    gint64 deadline = deadline_in(PATIENCE);
    int result = lttng_stop_tracing_no_wait(SESSION);
    if (result < 0 && result != -LTTNG_ERR_TRACE_ALREADY_STOPPED)
        return request_failure(result);
    while ((result = lttng_data_pending(SESSION)) > 0)
        if (!deadline_nap(deadline))
            return "its buffers could not be emptied";
    return request_failure(result);
}

static const char *destroy(G_GNUC_UNUSED const void *argument, G_GNUC_UNUSED void *answer) {
    struct lttng_destruction_handle *destruction;
    enum lttng_error_code begun = lttng_destroy_session_ext(SESSION, &destruction);
    if (begun != LTTNG_OK)
        return request_failure(-(int)begun);
    return lttng_destruction_handle_wait_for_completion(destruction, PATIENCE * 1000) ==
                   LTTNG_DESTRUCTION_HANDLE_STATUS_COMPLETED
               ? NULL
               : "its files could not be closed";
}

bool standing_create(const char *home, const struct standing_setup *setup, GError **error) {
    return request_run(home, create, setup, NULL, 0, error);
}

bool standing_exists(const char *home, bool *exists, GError **error) {
    return request_run(home, look_for, NULL, exists, sizeof *exists, error);
}

bool standing_describe(const char *home, GError **error) {
    return request_run(home, describe, NULL, NULL, 0, error);
}

bool standing_copy_memory(const char *home, const char *folder, GError **error) {
    return request_run(home, copy_memory, folder, NULL, 0, error);
}

bool standing_rotate(const char *home, GError **error) {
    return request_run(home, rotate, NULL, NULL, 0, error);
}

bool standing_halt(const char *home, GError **error) {
    return request_run(home, halt, NULL, NULL, 0, error);
}

bool standing_destroy(const char *home, GError **error) {
    return request_run(home, destroy, NULL, NULL, 0, error);
}
