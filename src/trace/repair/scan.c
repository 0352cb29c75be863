#include "trace/repair/scan.h"

#include "base/compare.h"
#include "base/list_folder.h"
#include <inttypes.h>
#include <string.h>

#define MAX_STREAMS_NAMED 4

static void chunk_free(void *data) {
    struct surveyed_chunk *chunk = data;
    g_free(chunk->folder);
    metadata_clear(&chunk->metadata);
    g_ptr_array_unref(chunk->streams);
    g_ptr_array_unref(chunk->other_files);
    g_free(chunk);
}

/* Adds the visible regular files that end in `suffix`, without it. */
static void list_files(const char *folder, const char *suffix, GPtrArray *names) {
    g_autoptr(GPtrArray) paths = list_folder(folder, G_FILE_TEST_IS_REGULAR, NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *name = strrchr(paths->pdata[i], '/') + 1;
        if (name[0] != '.' && g_str_has_suffix(name, suffix))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(suffix)));
    }
}

/* LTTng ends the name of a stream with its CPU, or its place in a ring of files. */
static bool is_named_as_stream(const char *name) {
    const char *last = strrchr(name, '_');
    return last && last[1] && !last[1 + strspn(last + 1, G_CSET_DIGITS)];
}

static struct surveyed_chunk *chunk_new(const char *folder) {
    struct surveyed_chunk *chunk = g_new(struct surveyed_chunk, 1);
    *chunk =
        (struct surveyed_chunk){g_strdup(folder), metadata_load(folder),
                                g_ptr_array_new_with_free_func((GDestroyNotify)packets_free_stream),
                                g_ptr_array_new_with_free_func(g_free), false};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *indexes = g_build_filename(folder, "index", NULL);
    list_files(folder, "", names);
    list_files(indexes, ".idx", names); /* an index may have outlived its stream */
    g_ptr_array_sort(names, compare_strings);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_str_equal(name, "metadata") || (i && g_str_equal(name, names->pdata[i - 1])))
            continue;
        if (chunk->metadata.from_lttng && !is_named_as_stream(name))
            g_ptr_array_add(chunk->other_files, g_strdup(name));
        else
            g_ptr_array_add(chunk->streams, packets_read_stream(folder, name, &chunk->metadata));
    }
    return chunk;
}

GPtrArray *scan_trace(const GPtrArray *folders) {
    GPtrArray *chunks = g_ptr_array_new_with_free_func(chunk_free);
    for (guint i = 0; i < folders->len; i++)
        g_ptr_array_add(chunks, chunk_new(folders->pdata[i]));
    return chunks;
}

bool scan_is_intact(const struct surveyed_chunk *chunk) {
    for (guint i = 0; i < chunk->streams->len; i++) {
        const struct stream *stream = chunk->streams->pdata[i];
        if (stream->unusable_index || packets_bytes_kept(stream) != stream->size)
            return false;
    }
    return !chunk->metadata.damaged && !chunk->other_files->len;
}

static void widen(struct gap *gap, int64_t from_ns, int64_t until_ns) {
    *gap = (struct gap){MIN(gap->from_ns, from_ns), MAX(gap->until_ns, until_ns)};
}

static void add_gaps(struct gap *gap, const struct stream *stream, uint64_t clock_offset_ns) {
    if (!stream->packets->len || stream->index_disagrees) {
        if (stream->size || stream->lacks_end)
            widen(gap, INT64_MIN, INT64_MAX);
        return;
    }
    const struct packet *first = &g_array_index(stream->packets, struct packet, 0);
    const struct packet *last = first + stream->packets->len - 1;
    if (first->offset)
        widen(gap, INT64_MIN, (int64_t)(first->begin + clock_offset_ns));
    if (stream->lacks_end || last->offset + last->size < stream->size)
        widen(gap, (int64_t)(last->end + clock_offset_ns), INT64_MAX);
}

struct gap scan_gap(const GPtrArray *chunks) {
    struct gap gap = NO_GAP;
    for (guint i = 0; i < chunks->len; i++) {
        const struct surveyed_chunk *chunk = chunks->pdata[i];
        for (guint j = 0; j < chunk->streams->len; j++)
            add_gaps(&gap, chunk->streams->pdata[j], chunk->metadata.clock_offset_ns);
    }
    return gap;
}

bool scan_has_empty_stream(const GPtrArray *chunks) {
    const struct surveyed_chunk *last = chunks->pdata[chunks->len - 1];
    for (guint i = 0; i < last->streams->len; i++)
        if (!((const struct stream *)last->streams->pdata[i])->size)
            return true;
    return false;
}

/* Returns a sentence on the stream's damage, or NULL if it has none. */
static char *explain_stream(const struct stream *stream) {
    uint64_t left_out = stream->size - packets_bytes_kept(stream);
    if (left_out)
        return g_strdup_printf("%s is cut or damaged: %" PRIu64 " of its %" PRIu64 " bytes were "
                               "left out. If it was copied, copy it again.",
                               stream->path, left_out, stream->size);
    if (stream->lacks_end)
        return g_strdup_printf("%s is %s: its index lists packets that are not there. If it was "
                               "copied, copy it again.",
                               stream->path, stream->size ? "cut" : "missing or empty");
    if (stream->index_disagrees)
        return g_strdup_printf("%s or its index is damaged: they disagree. If they were copied, "
                               "copy them again.",
                               stream->path);
    return NULL;
}

/* A trace has a stream for each CPU, and one cause often damages them all. */
static void explain_streams(const struct surveyed_chunk *chunk, GPtrArray *notes) {
    unsigned damaged = 0;
    for (guint i = 0; i < chunk->streams->len; i++) {
        g_autofree char *note = explain_stream(chunk->streams->pdata[i]);
        if (note && ++damaged <= MAX_STREAMS_NAMED)
            g_ptr_array_add(notes, g_steal_pointer(&note));
    }
    if (damaged > MAX_STREAMS_NAMED)
        g_ptr_array_add(notes, g_strdup_printf("In all, %u streams in %s are cut or damaged.",
                                               damaged, chunk->folder));
}

void scan_explain(const GPtrArray *chunks, GPtrArray *notes) {
    for (guint i = 0; i < chunks->len; i++) {
        const struct surveyed_chunk *chunk = chunks->pdata[i];
        if (chunk->unreadable)
            g_ptr_array_add(
                notes,
                g_strdup_printf("%s/metadata cannot be read. If it was copied, copy it again.",
                                chunk->folder));
        else if (chunk->metadata.damaged)
            g_ptr_array_add(notes, g_strdup_printf("%s/metadata is cut or damaged, and was read up "
                                                   "to there. If it was copied, copy it again.",
                                                   chunk->folder));
        for (guint j = 0; j < chunk->other_files->len; j++)
            g_ptr_array_add(notes,
                            g_strdup_printf("%s/%s is no part of the trace, and was passed "
                                            "over.",
                                            chunk->folder, (char *)chunk->other_files->pdata[j]));
        explain_streams(chunk, notes);
    }
}
