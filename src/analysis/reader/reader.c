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
    struct model *model;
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
static void explain_failure(const char *folder, GError **error) {
    const bt_error *chain = bt_current_thread_take_error();
    const char *cause = "its metadata is not CTF";
    if (chain && bt_error_get_cause_count(chain))
        cause = bt_error_cause_get_message(bt_error_borrow_cause_by_index(chain, 0));
    g_set_error(error, ANALYSIS_ERROR, ANALYSIS_ERROR_UNREADABLE,
                "cannot read the trace in %s (%s). If it is still being recorded, stop that "
                "first; if it was copied, copy it again, with no other file in that folder",
                folder, cause);
    if (chain)
        bt_error_release(chain);
}

char *reader_identify(struct reader *reader, const char *folder, GError **error) {
    bt_value *parameters = bt_value_map_create();
    bt_value_map_insert_string_entry(parameters, "type", "directory");
    bt_value_map_insert_string_entry(parameters, "input", folder);
    bt_query_executor *query =
        bt_query_executor_create(bt_component_class_source_as_component_class_const(reader->files),
                                 "babeltrace.support-info", parameters);
    const bt_value *answer = NULL;
    char *name = NULL;
    if (bt_query_executor_query(query, &answer) == BT_QUERY_EXECUTOR_QUERY_STATUS_OK) {
        const bt_value *uuid =
            bt_value_is_map(answer) ? bt_value_map_borrow_entry_value_const(answer, "group") : NULL;
        name = g_strdup(uuid && bt_value_is_string(uuid) ? bt_value_string_get(uuid) : folder);
    } else {
        explain_failure(folder, error);
    }
    bt_value_put_ref(answer);
    bt_query_executor_put_ref(query);
    bt_value_put_ref(parameters);
    return name;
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
        if (decoder_decode(sink->decoder, messages[i], &event))
            model_feed(sink->model, &event);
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

bool reader_read(struct reader *reader, const GPtrArray *folders, struct model *model,
                 GError **error) {
    struct sink sink = {decoder_new(), model};
    bt_graph *graph = bt_graph_create(0);
    bool read = graph && build_graph(reader, graph, folders, &sink) &&
                bt_graph_run(graph) == BT_GRAPH_RUN_STATUS_OK;
    if (!read)
        explain_failure(folders->pdata[0], error);
    bt_graph_put_ref(graph);
    decoder_free(sink.decoder);
    return read;
}
