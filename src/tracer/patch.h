/* Changes one word of a loaded module's linker data. */
#pragma once

#include "process/loaded.h"

/* Call it only from a visitor of loaded_each, which keeps the module mapped and other patchers
 * out. False if the word cannot be made writable. */
bool patch_word(const struct loaded *module, uintptr_t *word, uintptr_t value);
