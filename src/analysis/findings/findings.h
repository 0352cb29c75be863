/* The judges: one for each kind of finding, each in a file of its own and a row of findings.c.
 * A judge looks at one settled process and speaks through result_accuse() and result_withhold().
 * It keeps no pointer, and runs on the thread that builds the result. */
#pragma once

#include "analysis/result.h"

void findings_search(const struct process *process, struct result *result);

void find_never_fired(const struct process *process, struct result *result);
void find_never_destroyed(const struct process *process, struct result *result);
void find_fired_with_error(const struct process *process, struct result *result);
