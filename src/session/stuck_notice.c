#include "session/stuck_notice.h"

#include "tracepoints/format.h"

#define SITE 1

/* Defines the module of a place under the id `module`, if it has one. */
static bool read_place(struct process *process, const char *place, uint32_t module,
                       struct address *address) {
    g_auto(GStrv) words = g_strsplit(place, " ", 3);
    if (g_strv_length(words) < 3)
        return false;
    *address = (struct address){UNKNOWN_ID, g_ascii_strtoull(words[0], NULL, 16)};
    if (*words[2]) {
        const char *build_id = g_str_equal(words[1], "-") ? "" : words[1];
        process_feed(process,
                     &(struct event){EVENT_MODULE, .module = {module, words[2], build_id}});
        address->module = module;
    }
    return true;
}

const struct origin *stuck_notice_name(struct namer *namer, const char *fields) {
    g_auto(GStrv) field = g_strsplit(fields, "\t", -1);
    struct process *process = process_new(0);
    struct site *site = process_site(process, SITE);
    if (g_strv_length(field) >= 2 && read_place(process, field[1], 1, &site->function)) {
        site->api = g_strdup(field[0]);
        struct address frame;
        for (uint32_t i = 2; field[i] && read_place(process, field[i], i, &frame); i++)
            g_array_append_val(site->frames, frame);
    }
    const struct origin *origin = namer_name(namer, process, site);
    process_free(process);
    return origin;
}
