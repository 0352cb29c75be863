/* Writes a diff as text or JSON. Keeps no pointer. Any thread. */
#pragma once

#include "analysis/diff/diff.h"

void write_diff_text(const struct diff *diff, bool colour, GString *out);
void write_diff_json(const struct diff *diff, GString *out);
