/* A library that frees what it has allocated. */
#include <stdlib.h>

void *allocate(size_t size) {
    return aligned_alloc(16, size + 12);
}

void release(void *block) {
    free(block);
}
