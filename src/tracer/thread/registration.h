/* What the tracer keeps of one request for a callback, until that has run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The fields of the `register` event, with those first that the callback's run needs. */
struct registration {
    uint64_t id;
    void *user_data;
    uint32_t site;
    uint16_t context;
    uint8_t kind, heap;
    /* A run needs none of the rest. */
    void *stream;
    int32_t thread;
    uint32_t block, block_size, block_offset;
    /* These two are no fields. */
    const struct live_frames *frames; /* see callback/dead_frame.h; may be NULL */
    bool block_is_adopted;
};
