/* The tables that malloc keeps, and the tracer's search in them. No address here is ever read. */
#include "preload/heap/note_block.h"
#include "tracer/heap/search.h"
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>

#include <cmocka.h>

#define BASE UINT64_C(0x550000000000)
#define SLOT_PERIOD (UINT64_C(1) << 26)

static int make_heap(void **state) {
    struct heap *heap = *state = g_new0(struct heap, 1);
    heap->parts_left = HEAP_ALL_PARTS;
    return 0;
}

static size_t mapped_parts(const struct heap *heap) {
    return HEAP_ALL_PARTS - heap->parts_left;
}

/* A shared part is unmapped once for each use, which does no harm. */
static int free_heap(void **state) {
    struct heap *heap = *state;
    for (size_t i = 0; i < HEAP_PART_WORDS; i++) {
        void **parts = heap->tables.directories[i];
        for (size_t j = 0; parts && j < HEAP_PART_WORDS; j++)
            if (parts[j])
                munmap(parts[j], HEAP_PART_SIZE);
        if (parts)
            munmap(parts, HEAP_PART_SIZE);
    }
    g_free(heap);
    return 0;
}

static uintptr_t start_found(const struct heap *heap, uintptr_t pointer) {
    return heap_search(&heap->tables, pointer).start;
}

static void searching_and_forgetting_map_nothing(void **state) {
    struct heap *heap = *state;
    assert_int_equal(start_found(heap, BASE + 64), 0);
    assert_int_equal(heap_forget(heap, BASE), 0);
    assert_int_equal(mapped_parts(heap), 0);
}

/* Blocks of every size class lie one after another, across parts and across a period of slots. */
static void a_pointer_finds_its_live_block_and_no_other(void **state) {
    struct heap *heap = *state;
    for (guint32 seed = 0; seed < 40; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct block blocks[300];
        uintptr_t at = BASE + (seed + 1) * SLOT_PERIOD * 4 - g_rand_int_range(random, 0, 4096) * 16;
        for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
            int bits = g_rand_int_range(random, 1, i % 100 ? 16 : 26);
            blocks[i] = (struct block){.start = at, .size = g_rand_int_range(random, 1, 1 << bits)};
            heap_note(heap, at, blocks[i].size, 0);
            at += (blocks[i].size + 47) & ~15U;
        }
        for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
            struct block block = blocks[i];
            uintptr_t inside = block.start + g_rand_int_range(random, 0, (gint32)block.size);
            assert_int_equal(start_found(heap, inside), block.start);
            assert_int_equal(heap_search(&heap->tables, inside).size, block.size);
            assert_int_equal(start_found(heap, block.start + block.size), 0);
            assert_int_equal(heap_forget(heap, block.start) >> 32, block.size);
            assert_int_equal(start_found(heap, inside), 0);
            assert_int_equal(heap_search_freed(&heap->tables, inside).start, block.start);
        }
    }
}

static void tiny_blocks_each_have_a_slot(void **state) {
    struct heap *heap = *state;
    heap->tables.tiny_limit = HEAP_TINY_LIMIT;
    for (size_t size = 8; size <= 40; size += 8) {
        for (uintptr_t at = BASE; at < BASE + 9 * size; at += size)
            heap_note(heap, at, size, 0);
        for (uintptr_t at = BASE; at < BASE + 9 * size; at += size) {
            assert_int_equal(start_found(heap, at + size - 1), at);
            assert_int_equal(heap_forget(heap, at) >> 32, size);
            assert_int_equal(start_found(heap, at), 0);
        }
    }
}

/* 64 arenas of 8 MiB each, aligned as glibc's are. */
static void no_block_loses_its_slot_or_hint_in_a_large_heap(void **state) {
    struct heap *heap = *state;
    const uintptr_t step = 128 << 10;
    for (int pass = 0; pass < 2; pass++)
        for (uintptr_t i = 0; i < 4096; i++) {
            uintptr_t at = BASE + i % 64 * SLOT_PERIOD + i / 64 * step;
            if (pass)
                assert_int_equal(start_found(heap, at + 999), at);
            else
                heap_note(heap, at, 1000, 0);
        }
    assert_false(heap->tables.incomplete);
}

static void a_block_that_loses_its_slot_is_unknown_and_takes_nothing_along(void **state) {
    struct heap *heap = *state;
    heap->own_parts = HEAP_OWN_PARTS;
    heap_note(heap, BASE, 24, 0);
    uintptr_t rival = BASE + SLOT_PERIOD;
    while (heap_new_word(heap, heap_slot(rival)) != heap_word(&heap->tables, heap_slot(BASE)))
        rival += HEAP_PART_WORDS * HEAP_SLOT_SPAN;
    assert_true(heap->tables.incomplete);
    heap_note(heap, rival, 40, 0);
    assert_int_equal(start_found(heap, BASE), 0);
    assert_int_equal(heap_forget(heap, BASE), 0);
    assert_int_equal(start_found(heap, rival + 39), rival);
}

static void flags_stay_with_their_block(void **state) {
    struct heap *heap = *state;
    heap_note(heap, BASE, 24, HEAP_UNSAMPLED | HEAP_WATCHED);
    assert_true(heap_search(&heap->tables, BASE).unsampled);
    assert_true(heap_forget(heap, BASE) & HEAP_WATCHED);
    assert_false(heap_note(heap, BASE, 24, 0));
    assert_false(heap_search(&heap->tables, BASE).unsampled);
}

static void an_adopted_block_gives_way_to_all_that_is_newer(void **state) {
    struct heap *heap = *state;
    heap->tables.has_adopted = true;
    heap_note(heap, BASE, 24, 0);
    heap_forget(heap, BASE);
    for (uintptr_t at = BASE; at < BASE + 4096; at += 128)
        heap_adopt(heap, at, 56);
    assert_int_equal(start_found(heap, BASE), 0);
    assert_int_equal(start_found(heap, BASE + 1030), BASE + 1024);

    heap_note(heap, BASE + 192, 3000, 0);
    for (uintptr_t at = BASE + 192; at < BASE + 3192; at += 8)
        assert_int_equal(start_found(heap, at), BASE + 192);
    assert_int_equal(start_found(heap, BASE + 3200), BASE + 3200);
    assert_int_equal(heap_forget(heap, BASE + 3200) >> 32, 56);
    assert_int_equal(start_found(heap, BASE + 3200), 0);
}

static void the_tables_grow_with_the_heap_and_stop_at_their_allowance(void **state) {
    struct heap *heap = *state;
    const uintptr_t covered = 4 * HEAP_PART_SIZE;
    heap->parts_left = HEAP_STARTUP_PARTS;
    for (uintptr_t at = 0; at < 100 * covered; at += 32) {
        heap_note(heap, BASE + at, 24, 0);
        if (at == 4 * covered)
            assert_int_equal(heap->own_parts, 5);
    }
    assert_int_equal(heap->own_parts, HEAP_STARTUP_PARTS - 1); /* and their directory */
    assert_int_equal(start_found(heap, BASE + 8), BASE);
    assert_int_equal(start_found(heap, BASE + 50 * covered), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_heap, free_heap)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(searching_and_forgetting_map_nothing),
        TEST(a_pointer_finds_its_live_block_and_no_other),
        TEST(tiny_blocks_each_have_a_slot),
        TEST(no_block_loses_its_slot_or_hint_in_a_large_heap),
        TEST(a_block_that_loses_its_slot_is_unknown_and_takes_nothing_along),
        TEST(flags_stay_with_their_block),
        TEST(an_adopted_block_gives_way_to_all_that_is_newer),
        TEST(the_tables_grow_with_the_heap_and_stop_at_their_allowance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
