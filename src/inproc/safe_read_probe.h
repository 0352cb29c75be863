/* Tells whether memory can be read, without reading it. Any thread may call it. Changes errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SAFE_READ_PAGE 4096 /* the machine's pages are this size, or a multiple of it */

/* Asks the kernel whether the address can be read now. */
bool safe_read_is_possible(uintptr_t address);

/* Whether the kernel says that it cannot be. Where it gives no answer, both are false. */
bool safe_read_is_refused(uintptr_t address);
