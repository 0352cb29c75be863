#include "session/tap_requests.h"

#include "session/candidate.h"

#include <lttng/lttng.h>

#define CHANNEL_NAME "callbacks"
/* While nobody draws, each buffer overwrites its own files. A busy CPU fills them in 1.5 s. */
#define FILE_SIZE (UINT64_C(16) << 20)
#define FILES 4

static struct lttng_domain domain = {.type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_PID};

static int enable_events(const struct tap_plan *plan) {
    struct lttng_handle *handle = lttng_create_handle(plan->name, &domain);
    struct lttng_channel *channel = lttng_channel_create(&domain);
    struct lttng_event *event = lttng_event_create();
    if (!handle || !channel || !event)
        return -LTTNG_ERR_NOMEM;
    g_strlcpy(channel->name, CHANNEL_NAME, sizeof channel->name);
    channel->attr.overwrite = 0;
    channel->attr.subbuf_size = plan->buffers.part_size;
    channel->attr.num_subbuf = plan->buffers.parts;
    channel->attr.tracefile_size = FILE_SIZE;
    channel->attr.tracefile_count = FILES;
    lttng_channel_set_monitor_timer_interval(channel, 0);
    int result = lttng_enable_channel(handle, channel);
    if (result < 0)
        return result;

    g_strlcpy(event->name, "cbtrace:*", sizeof event->name);
    event->type = LTTNG_EVENT_TRACEPOINT;
    event->loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL;
    event->loglevel = -1;
    char *markers[] = {"cbtrace:mark", "cbtrace:ready"};
    return lttng_enable_event_with_exclusions(handle, event, CHANNEL_NAME, NULL,
                                              G_N_ELEMENTS(markers), markers);
}

static bool admit_only(const char *name, const GPtrArray *candidates) {
    struct lttng_process_attr_tracker_handle *tracker;
    if (lttng_session_get_tracker_handle(
            name, LTTNG_DOMAIN_UST, LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID, &tracker) != LTTNG_OK ||
        lttng_process_attr_tracker_handle_set_tracking_policy(tracker,
                                                              LTTNG_TRACKING_POLICY_INCLUDE_SET))
        return false;
    for (guint i = 0; i < candidates->len; i++) {
        int status = lttng_process_attr_virtual_process_id_tracker_handle_add_pid(
            tracker, ((const struct candidate *)candidates->pdata[i])->inner_pid);
        if (status && status != LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_EXISTS)
            return false;
    }
    return true;
}

const char *tap_create(const void *argument, G_GNUC_UNUSED void *answer) {
    const struct tap_plan *plan = argument;
    struct lttng_session_descriptor *session =
        lttng_session_descriptor_local_create(plan->name, plan->folder);
    if (!session)
        return "it does not take the folder's path";
    enum lttng_error_code created = lttng_create_session_ext(session);
    int result = created == LTTNG_OK ? enable_events(plan) : -(int)created;
    if (result >= 0 && plan->only && !admit_only(plan->name, plan->only))
        return "it does not take the process ids";
    return request_failure(result < 0 ? result : lttng_start_tracing(plan->name));
}

const char *tap_rotate(const void *name, void *answer) {
    struct tap_cut *cut = answer;
    struct lttng_rotation_handle *rotation;
    cut->began_us = g_get_monotonic_time();
    int result = lttng_rotate_session(name, NULL, &rotation);
    cut->ended_us = g_get_monotonic_time();
    if (result < 0)
        return request_failure(result);
    enum lttng_rotation_state state = LTTNG_ROTATION_STATE_ONGOING;
    while (state == LTTNG_ROTATION_STATE_ONGOING) {
        g_usleep(30 * G_TIME_SPAN_MILLISECOND);
        if (lttng_rotation_handle_get_state(rotation, &state) != LTTNG_ROTATION_STATUS_OK)
            state = LTTNG_ROTATION_STATE_ERROR;
    }
    if (state != LTTNG_ROTATION_STATE_COMPLETED)
        return "a chunk was not completed";
    struct lttng_channel *channels;
    result = lttng_list_channels(lttng_create_handle(name, &domain), &channels);
    if (result > 0)
        result = lttng_channel_get_discarded_event_count(channels, &cut->discarded);
    return request_failure(result);
}

const char *tap_regenerate(const void *name, G_GNUC_UNUSED void *answer) {
    return request_failure(lttng_regenerate_statedump(name));
}

const char *tap_destroy(const void *name, G_GNUC_UNUSED void *answer) {
    struct lttng_destruction_handle *destruction;
    enum lttng_error_code code = lttng_destroy_session_ext(name, &destruction);
    if (code != LTTNG_OK)
        return code == LTTNG_ERR_SESS_NOT_FOUND ? NULL : request_failure(-(int)code);
    /* Until then the daemon may write in the folder, and counts the session as its own. */
    lttng_destruction_handle_wait_for_completion(destruction, -1);
    return NULL;
}
