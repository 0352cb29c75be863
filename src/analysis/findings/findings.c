#include "analysis/findings/findings.h"

static void (*const judges[])(const struct process *, struct result *) = {
    find_never_fired,
    find_never_destroyed,
    find_fired_with_error,
};

void findings_search(const struct process *process, struct result *result) {
    for (size_t i = 0; i < G_N_ELEMENTS(judges); i++)
        judges[i](process, result);
}
