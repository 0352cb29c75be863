#include "analysis/findings/findings.h"

static const struct finding_type fired_with_error = {
    "fired-with-error",
    NULL,
    SEVERITY_WARNING,
    "callback",
    "fired with an error status",
    "Earlier GPU work failed: fix that (compute-sanitizer finds it), and have the callback check "
    "its status before it trusts the results.",
};

void find_fired_with_error(const struct process *process, struct result *result) {
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, process->sites);
    for (void *value; g_hash_table_iter_next(&sites, NULL, &value);) {
        const struct site *site = value;
        if (!site->fired_with_error)
            continue;
        g_autoptr(GList) lanes = lanes_of(site);
        for (const GList *link = lanes; link; link = link->next) {
            const struct lane *lane = link->data;
            result_accuse(result, site, lane, &fired_with_error, lane->fired_with_error);
        }
        result_accuse(result, site, NULL, &fired_with_error, lanes ? 0 : site->fired_with_error)
            ->status = site->error_status;
    }
}
