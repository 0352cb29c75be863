#include "analysis/analysis.h"

#include "analysis/ending.h"
#include "analysis/error.h"
#include "analysis/inventory.h"
#include "tracepoints/format.h"
#include <inttypes.h>

static bool read_trace(struct reader *reader, const struct trace *trace, struct model *model,
                       GError **error) {
    if (!reader_read(reader, trace->folders, model, error))
        return false;
    if (model->format <= TRACE_FORMAT)
        return true;
    g_set_error(error, ANALYSIS_ERROR, ANALYSIS_ERROR_NEWER_FORMAT,
                "the trace in %s has format %" PRIu64 ", and this cbtrace reads up to format %d. "
                "Report on it with the cbtrace that recorded it, or a newer one",
                (const char *)trace->folders->pdata[0], model->format, TRACE_FORMAT);
    return false;
}

static int64_t session_end(const GPtrArray *traces, const GPtrArray *models, const char *session) {
    int64_t end_ns = NEVER;
    for (guint i = 0; i < traces->len; i++)
        if (g_str_equal(((const struct trace *)traces->pdata[i])->session, session))
            end_ns = MAX(end_ns, ((const struct model *)models->pdata[i])->end_ns);
    return end_ns;
}

static struct result *conclude(const struct inventory *inventory, const GPtrArray *models) {
    struct result *result = result_new();
    for (guint i = 0; i < inventory->recordings->len; i++)
        result_add_recording(result, inventory->recordings->pdata[i]);
    for (guint i = 0; i < inventory->hollow->len; i++) {
        g_autofree char *note = g_strdup_printf(
            "The trace in %s has no metadata and was left out. If it is still being recorded, "
            "stop that first.",
            (const char *)inventory->hollow->pdata[i]);
        result_note(result, note);
        result->incomplete = true;
    }
    for (guint i = 0; i < models->len; i++) {
        const struct trace *trace = inventory->traces->pdata[i];
        ending_settle(models->pdata[i], trace->recording,
                      session_end(inventory->traces, models, trace->session));
        result_add_model(result, models->pdata[i]);
    }
    result_finish(result);
    return result;
}

struct result *analyse(const char *const *folders, GError **error) {
    struct reader *reader = reader_new(error);
    if (!reader)
        return NULL;
    struct inventory *inventory = inventory_take(reader, folders, error);
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)model_free);
    bool read = inventory;
    for (guint i = 0; read && i < inventory->traces->len; i++) {
        g_ptr_array_add(models, model_new());
        read = read_trace(reader, inventory->traces->pdata[i], models->pdata[i], error);
    }
    struct result *result = read ? conclude(inventory, models) : NULL;
    g_clear_pointer(&inventory, inventory_free);
    reader_free(reader);
    return result;
}
