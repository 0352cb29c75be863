/* The notes that are worded from a result's figures, for every format. Any thread. */
#pragma once

#include "analysis/result.h"

/* Of char *: the result's own notes, and those. The caller frees it. */
GPtrArray *notes_of(const struct result *result);
