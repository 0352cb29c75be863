/* Writes the notices of tracepoints/notices.h. Any thread may call it. */
#pragma once

#include "tracepoints/notices.h"

/* Does nothing outside `cbtrace record`. Keeps no descriptor, as the program may close any. */
__attribute__((format(printf, 2, 3))) void notice(const char *word, const char *format, ...);
