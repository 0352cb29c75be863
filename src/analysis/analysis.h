/* From trace folders to a finished result. Any one thread. */
#pragma once

#include "analysis/result.h"

/* `folders` ends with NULL. The caller owns the result. */
struct result *analyse(const char *const *folders, GError **error);
