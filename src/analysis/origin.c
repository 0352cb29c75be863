#include "analysis/origin.h"

#include "analysis/symbols/own_code.h"
#include <inttypes.h>

#define UNKNOWN "(unknown)"
#define TAIL_CALL "(a tail call, as at the end of a callback)"

struct namer {
    GHashTable *binaries; /* by build id and path */
    GHashTable *origins;  /* by all that defines a site */
};

static void origin_free(void *data) {
    struct origin *origin = data;
    g_free(origin->function);
    g_free(origin->api);
    g_free(origin->row_key);
    g_ptr_array_unref(origin->stack);
    g_free(origin);
}

struct namer *namer_new(void) {
    struct namer *namer = g_new(struct namer, 1);
    namer->binaries =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)binary_close);
    namer->origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, origin_free);
    return namer;
}

void namer_free(struct namer *namer) {
    g_hash_table_unref(namer->origins);
    g_hash_table_unref(namer->binaries);
    g_free(namer);
}

static struct binary *binary_of(struct namer *namer, const struct process *process,
                                struct address address) {
    const struct module *module = process_module(process, address.module);
    g_autofree char *key =
        module ? g_strconcat(module->build_id, " ", module->path, NULL) : g_strdup("");
    struct binary *binary = g_hash_table_lookup(namer->binaries, key);
    if (!binary) {
        binary = module ? binary_open(module->path, module->build_id) : binary_open(NULL, NULL);
        g_hash_table_insert(namer->binaries, g_steal_pointer(&key), binary);
    }
    return binary;
}

static char *definition_of(struct namer *namer, const struct process *process,
                           const struct site *site) {
    GString *key = g_string_new(site->api);
    for (guint i = 0; site->api && i <= site->frames->len; i++) {
        struct address address =
            i ? g_array_index(site->frames, struct address, i - 1) : site->function;
        g_string_append_printf(key, " %p+%" PRIx64, (void *)binary_of(namer, process, address),
                               address.offset);
    }
    return g_string_free(key, FALSE);
}

/* Fills in the stack and the site, and gives what tells that site from others of the same text. */
static const char *name_stack(struct namer *namer, const struct process *process,
                              const struct site *site, bool of_free, struct origin *origin) {
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (guint i = 0; i < site->frames->len; i++) {
        struct address address = g_array_index(site->frames, struct address, i);
        struct binary *binary = binary_of(namer, process, address);
        const GPtrArray *frames = binary_frames(binary, address.offset);
        for (guint j = 0; j < frames->len; j++) {
            g_ptr_array_add(origin->stack, frames->pdata[j]);
            g_ptr_array_add(owners, binary);
        }
    }
    if (!origin->stack->len)
        return "";
    guint own =
        of_free ? first_freeing_frame(origin->stack) : first_own_frame(origin->stack, site->api);
    g_ptr_array_remove_range(origin->stack, 0, own);
    if (!origin->stack->len) {
        origin->site = TAIL_CALL;
        return "";
    }
    const struct frame *frame = origin->stack->pdata[0];
    origin->site = frame->text;
    if (!frame->function)
        origin->wanted[1] = binary_wanted(owners->pdata[own]);
    return frame->file ? frame->file : binary_identity(owners->pdata[own]);
}

static struct origin *origin_new(struct namer *namer, const struct process *process,
                                 const struct site *site, bool of_free) {
    struct origin *origin = g_new(struct origin, 1);
    *origin = (struct origin){.site = UNKNOWN, .stack = g_ptr_array_new(), .known = site->api};
    origin->api = g_strdup(site->api ? site->api : UNKNOWN);
    if (!origin->known) {
        origin->function = g_strdup(UNKNOWN);
        origin->row_key = g_strdup("");
        return origin;
    }
    struct binary *binary = binary_of(namer, process, site->function);
    bool named = false;
    origin->function = binary_function(binary, site->function.offset, &named);
    if (!named)
        origin->wanted[0] = binary_wanted(binary);
    const char *source = name_stack(namer, process, site, of_free, origin);
    origin->row_key = g_strdup_printf("%s+%" PRIx64 "\n%s\n%s\n%s", binary_identity(binary),
                                      site->function.offset, origin->site, source, site->api);
    return origin;
}

static const struct origin *origin_of(struct namer *namer, const struct process *process,
                                      const struct site *site, bool of_free) {
    g_autofree char *definition = definition_of(namer, process, site);
    g_autofree char *key = g_strconcat(of_free ? "free " : "call ", definition, NULL);
    struct origin *origin = g_hash_table_lookup(namer->origins, key);
    if (!origin) {
        origin = origin_new(namer, process, site, of_free);
        g_hash_table_insert(namer->origins, g_steal_pointer(&key), origin);
    }
    return origin;
}

const struct origin *namer_name(struct namer *namer, const struct process *process,
                                const struct site *site) {
    return origin_of(namer, process, site, false);
}

const struct origin *namer_name_free(struct namer *namer, const struct process *process,
                                     const struct site *site) {
    return origin_of(namer, process, site, true);
}
