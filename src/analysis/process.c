#include "analysis/process.h"

#include "tracepoints/format.h"

#define KEY(id) GUINT_TO_POINTER((guint)(id))

void tally_merge(struct tally *into, const struct tally *from) {
    into->registered += from->registered;
    into->rejected += from->rejected;
    into->fired += from->fired;
    histogram_merge(&into->latency, &from->latency);
    histogram_merge(&into->run, &from->run);
}

void tally_clear(struct tally *tally) {
    histogram_clear(&tally->latency);
    histogram_clear(&tally->run);
}

static void module_free(void *data) {
    struct module *module = data;
    g_free(module->path);
    g_free(module->build_id);
    g_free(module);
}

static void site_free(void *data) {
    struct site *site = data;
    g_free(site->api);
    g_array_unref(site->frames);
    g_hash_table_unref(site->contexts);
    tally_clear(&site->tally);
    g_free(site);
}

/* Older GLib hashes only the low half of a 64-bit key. */
static guint hash_id(const void *id) {
    return (guint)(*(const uint64_t *)id * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

struct process *process_new(uint32_t tag) {
    struct process *process = g_new(struct process, 1);
    *process = (struct process){
        .tag = tag,
        .modules = g_hash_table_new_full(NULL, NULL, NULL, module_free),
        .sites = g_hash_table_new_full(NULL, NULL, NULL, site_free),
        .contexts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .open = g_hash_table_new_full(hash_id, g_int64_equal, g_free, NULL),
        .untraced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .first_ns = NEVER,
        .last_ns = NEVER,
        .blind_until_ns = NEVER,
    };
    return process;
}

void process_free(struct process *process) {
    g_free(process->program);
    g_free(process->host);
    g_hash_table_unref(process->modules);
    g_hash_table_unref(process->sites);
    g_hash_table_unref(process->contexts);
    g_hash_table_unref(process->open);
    g_hash_table_unref(process->untraced);
    g_free(process);
}

const struct module *process_module(const struct process *process, uint32_t id) {
    return g_hash_table_lookup(process->modules, KEY(id));
}

const struct context *process_context(const struct process *process, uint32_t id) {
    return g_hash_table_lookup(process->contexts, KEY(id));
}

static struct site *site_of(struct process *process, uint64_t id) {
    struct site *site = g_hash_table_lookup(process->sites, KEY(id));
    if (!site) {
        site = g_new0(struct site, 1);
        site->frames = g_array_new(FALSE, FALSE, sizeof(struct address));
        site->contexts = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(process->sites, KEY(id), site);
    }
    return site;
}

static struct context *context_of(struct process *process, uint64_t id) {
    struct context *context = g_hash_table_lookup(process->contexts, KEY(id));
    if (!context) {
        context = g_new(struct context, 1);
        *context = (struct context){.device = -1};
        g_hash_table_insert(process->contexts, KEY(id), context);
    }
    return context;
}

static void define_process(struct process *process, const struct event *event) {
    if (process->program)
        return;
    process->pid = (int)event->process.pid;
    process->program = g_strdup(event->process.program);
    process->host = g_strdup(event->process.host);
}

static void define_module(struct process *process, const struct event *event) {
    struct module *module = g_new(struct module, 1);
    module->path = g_strdup(event->module.path);
    module->build_id = g_strdup(event->module.build_id);
    g_hash_table_insert(process->modules, KEY(event->module.id), module);
}

static void define_site(struct process *process, const struct event *event) {
    struct site *site = site_of(process, event->site.id);
    if (site->api || event->site.id == UNKNOWN_ID)
        return;
    site->api = g_strdup(event->site.api);
    site->function.module = (uint32_t)event->site.function_module;
    site->function.offset = event->site.function_offset;
    for (size_t i = 0; i < MIN(event->site.modules.length, event->site.offsets.length); i++) {
        struct address frame = {(uint32_t)event->site.modules.values[i],
                                event->site.offsets.values[i]};
        g_array_append_val(site->frames, frame);
    }
}

/* Unknown contexts share one id, and the failure of one says nothing about the others. */
static void fail_context(struct process *process, uint64_t id, int64_t status) {
    if (id == UNKNOWN_ID)
        return;
    struct context *context = context_of(process, id);
    if (!context->failed)
        context->status = (int)status;
    context->failed = true;
}

static struct open_callback *open_callback(struct process *process, uint64_t id, uint64_t site) {
    struct open_callback *callback = g_new(struct open_callback, 1);
    *callback = (struct open_callback){
        .id = id, .site = site_of(process, site), .registered_ns = NEVER, .fired_ns = NEVER};
    g_hash_table_add(process->open, callback);
    return callback;
}

static uint64_t elapsed(int64_t from_ns, int64_t to_ns) {
    return to_ns > from_ns ? (uint64_t)to_ns - (uint64_t)from_ns : 0;
}

static void on_register(struct process *process, const struct event *event) {
    struct open_callback *callback =
        open_callback(process, event->callback.id, event->callback.site);
    callback->registered_ns = event->time_ns;
    callback->context = (uint32_t)event->callback.context;
    callback->kind = (uint8_t)event->callback.kind;
    callback->site->tally.registered++;
    g_hash_table_add(callback->site->contexts, KEY(callback->context));
}

static void on_reject(struct process *process, const struct event *event) {
    struct open_callback *callback = g_hash_table_lookup(process->open, &event->callback.id);
    struct site *site = callback ? callback->site : site_of(process, UNKNOWN_ID);
    site->tally.rejected++;
    if (callback && callback->registered_ns != NEVER)
        site->tally.registered--;
    g_hash_table_remove(process->open, &event->callback.id);
}

static void on_fire(struct process *process, const struct event *event) {
    struct open_callback *callback = g_hash_table_lookup(process->open, &event->callback.id);
    if (!callback)
        callback = open_callback(process, event->callback.id, UNKNOWN_ID);
    struct site *site = callback->site;
    site->tally.fired++;
    if (callback->registered_ns != NEVER && callback->fired_ns == NEVER)
        histogram_add(&site->tally.latency, elapsed(callback->registered_ns, event->time_ns));
    callback->fired_ns = event->time_ns;
    if (event->callback.status) {
        site->fired_with_error++;
        site->error_status = (int)event->callback.status;
        fail_context(process, callback->context, event->callback.status);
    }
}

static void on_spent(struct process *process, const struct event *event) {
    void *found = NULL;
    if (!g_hash_table_steal_extended(process->open, &event->callback.id, &found, NULL))
        return;
    struct open_callback *callback = found;
    if (callback->fired_ns == NEVER)
        callback->site->tally.fired++; /* its `fire` was lost */
    else
        histogram_add(&callback->site->tally.run, elapsed(callback->fired_ns, event->time_ns));
    g_free(callback);
}

static void on_untraced(struct process *process, const struct event *event) {
    uint64_t *count = g_hash_table_lookup(process->untraced, event->untraced.reason);
    if (!count) {
        count = g_new0(uint64_t, 1);
        g_hash_table_insert(process->untraced, g_strdup(event->untraced.reason), count);
    }
    *count = MAX(*count, event->untraced.count);
}

/* A skipped beat shows a gap that LTTng does not count, as between `lttng stop` and `start`. */
static void on_heartbeat(struct process *process, const struct event *event) {
    if (process->has_heartbeat && event->heartbeat.beat > (uint64_t)process->beat + 1) {
        process->skipped_beats = true;
        process->blind_until_ns = event->time_ns;
    }
    process->has_heartbeat = true;
    process->beat = (uint32_t)event->heartbeat.beat;
}

static void define_context(struct process *process, const struct event *event) {
    context_of(process, event->context.id)->device = (int)event->context.device;
}

static void on_context_error(struct process *process, const struct event *event) {
    fail_context(process, event->context.id, event->context.status);
}

static void on_exit_event(struct process *process, const struct event *event) {
    process->ending = event->exit.manner == EXIT_NORMAL ? ENDING_EXITED : ENDING_EXITED_IMMEDIATELY;
}

static void (*const handlers[])(struct process *, const struct event *) = {
    [EVENT_PROCESS] = define_process,
    [EVENT_MODULE] = define_module,
    [EVENT_SITE] = define_site,
    [EVENT_CONTEXT] = define_context,
    [EVENT_REGISTER] = on_register,
    [EVENT_REJECT] = on_reject,
    [EVENT_FIRE] = on_fire,
    [EVENT_SPENT] = on_spent,
    [EVENT_CONTEXT_ERROR] = on_context_error,
    [EVENT_UNTRACED] = on_untraced,
    [EVENT_HEARTBEAT] = on_heartbeat,
    [EVENT_EXIT] = on_exit_event,
};

void process_feed(struct process *process, const struct event *event) {
    if (process->first_ns == NEVER)
        process->first_ns = event->time_ns;
    process->last_ns = event->time_ns;
    if (event->type < G_N_ELEMENTS(handlers))
        handlers[event->type](process, event);
}
