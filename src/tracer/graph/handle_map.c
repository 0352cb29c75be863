#include "tracer/graph/handle_map.h"

#include <stdint.h>
#include <stdlib.h>

static struct handle **bucket_of(struct handle_map *map, const void *key) {
    if (!map->size)
        return &map->only_bucket;
    return &map->buckets[((uintptr_t)key * 0x9e3779b97f4a7c15U >> 32) & (map->size - 1)];
}

static void move_chain(struct handle_map *map, struct handle *handle) {
    for (struct handle *next; handle; handle = next) {
        next = handle->next;
        struct handle **last = bucket_of(map, handle->key);
        while (*last)
            last = &(*last)->next;
        handle->next = NULL;
        *last = handle;
    }
}

static void grow(struct handle_map *map) {
    struct handle_map larger = {.size = map->size ? 2 * map->size : 64, .count = map->count};
    if (!(larger.buckets = calloc(larger.size, sizeof *larger.buckets)))
        return;
    move_chain(&larger, map->only_bucket);
    for (size_t i = 0; i < map->size; i++)
        move_chain(&larger, map->buckets[i]);
    free(map->buckets);
    *map = larger;
}

void *handle_find(struct handle_map *map, const void *key) {
    struct handle *handle = *bucket_of(map, key);
    while (handle && handle->key != key)
        handle = handle->next;
    return handle;
}

void handle_add(struct handle_map *map, struct handle *handle) {
    if (map->count++ >= map->size)
        grow(map);
    struct handle **bucket = bucket_of(map, handle->key);
    handle->next = *bucket;
    *bucket = handle;
}

void handle_remove(struct handle_map *map, struct handle *handle) {
    for (struct handle **link = bucket_of(map, handle->key); *link; link = &(*link)->next)
        if (*link == handle) {
            *link = handle->next;
            map->count--;
            return;
        }
}

void handle_each(struct handle_map *map, void (*visit)(void *)) {
    for (size_t i = 0; i <= map->size; i++)
        for (struct handle *handle = i < map->size ? map->buckets[i] : map->only_bucket; handle;
             handle = handle->next)
            visit(handle);
}
