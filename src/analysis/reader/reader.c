#include "analysis/reader/reader.h"

#include "analysis/error.h"
#include "analysis/reader/decoder.h"
#include "analysis/reader/plugins.h"

struct reader {
    const bt_plugin *ctf, *utils;
    const bt_component_class_source *files;
    const bt_component_class_filter *muxer;
};

struct sink {
    struct decoder *decoder;
    event_taker *take;
    void *data;
};

struct reader *reader_new(GError **error) {
    bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
    struct reader *reader = g_new0(struct reader, 1);
    reader->ctf = plugin_load("ctf", error);
    reader->utils = reader->ctf ? plugin_load("utils", error) : NULL;
    if (!reader->utils) {
        reader_free(reader);
        return NULL;
    }
    reader->files = bt_plugin_borrow_source_component_class_by_name_const(reader->ctf, "fs");
    reader->muxer = bt_plugin_borrow_filter_component_class_by_name_const(reader->utils, "muxer");
    return reader;
}

void reader_free(struct reader *reader) {
    bt_plugin_put_ref(reader->ctf);
    bt_plugin_put_ref(reader->utils);
    g_free(reader);
}

/* Of Babeltrace2's chain of causes, the first is the one nearest to the fault. */
static char *take_cause(void) {
    const bt_error *chain = bt_current_thread_take_error();
    char *cause =
        g_strdup(chain && bt_error_get_cause_count(chain)
                     ? bt_error_cause_get_message(bt_error_borrow_cause_by_index(chain, 0))
                     : "its metadata is not CTF");
    if (chain)
        bt_error_release(chain);
    return cause;
}

void reader_blame(const char *folder, const char *cause, GError **error) {
    g_set_error(error, ANALYSIS_ERROR, ANALYSIS_ERROR_UNREADABLE,
                "cannot read the trace in %s (%s). If it is still being recorded, stop that "
                "first; if it was copied, copy it again",
                folder, cause);
}

static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator,
                                                                  void *data) {
    struct sink *sink = data;
    bt_message_array_const messages;
    uint64_t count;
    switch (bt_message_iterator_next(iterator, &messages, &count)) {
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
        break;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
        return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
    default:
        return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
    }
    struct event event;
    for (uint64_t i = 0; i < count; i++) {
        sink->take(decoder_decode(sink->decoder, messages[i], &event) ? &event : NULL, sink->data);
        bt_message_put_ref(messages[i]);
    }
    return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
}

static const bt_component_source *add_files(struct reader *reader, bt_graph *graph,
                                            const GPtrArray *folders) {
    bt_value *parameters = bt_value_map_create(), *inputs = NULL;
    bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
    for (guint i = 0; i < folders->len; i++)
        bt_value_array_append_string_element(inputs, folders->pdata[i]);
    const bt_component_source *files = NULL;
    bt_graph_add_source_component(graph, reader->files, "files", parameters, BT_LOGGING_LEVEL_NONE,
                                  &files);
    bt_value_put_ref(parameters);
    return files;
}

/* files -> muxer -> sink. Every status of Babeltrace2 is 0 for success. */
static bool build_graph(struct reader *reader, bt_graph *graph, const GPtrArray *folders,
                        struct sink *sink) {
    const bt_component_source *files = add_files(reader, graph, folders);
    const bt_component_filter *muxer = NULL;
    const bt_component_sink *end = NULL;
    if (!files ||
        bt_graph_add_filter_component(graph, reader->muxer, "muxer", NULL, BT_LOGGING_LEVEL_NONE,
                                      &muxer) ||
        bt_graph_add_simple_sink_component(graph, "model", NULL, consume, NULL, sink, &end))
        return false;
    /* The muxer grows a new input each time one is connected. */
    for (uint64_t i = 0; i < bt_component_source_get_output_port_count(files); i++)
        if (bt_graph_connect_ports(
                graph, bt_component_source_borrow_output_port_by_index_const(files, i),
                bt_component_filter_borrow_input_port_by_index_const(muxer, i), NULL))
            return false;
    return !bt_graph_connect_ports(
        graph, bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
        bt_component_sink_borrow_input_port_by_index_const(end, 0), NULL);
}

char *reader_decode(struct reader *reader, const GPtrArray *folders, event_taker *take,
                    void *data) {
    struct sink sink = {decoder_new(), take, data};
    bt_graph *graph = bt_graph_create(0);
    bool read = graph && build_graph(reader, graph, folders, &sink) &&
                bt_graph_run(graph) == BT_GRAPH_RUN_STATUS_OK;
    char *cause = read ? NULL : take_cause();
    bt_graph_put_ref(graph);
    decoder_free(sink.decoder);
    return cause;
}

static void feed(const struct event *event, void *model) {
    if (event)
        model_feed(model, event);
}

bool reader_read(struct reader *reader, const GPtrArray *folders, struct model *model,
                 GError **error) {
    g_autofree char *cause = reader_decode(reader, folders, feed, model);
    if (cause)
        reader_blame(folders->pdata[0], cause, error);
    return !cause;
}
