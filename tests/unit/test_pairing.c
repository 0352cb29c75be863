/* Random interleavings of callbacks whose fates are known, with and without lost events. */
#include "story.h"

enum {
    CALLBACKS = 300,
    PROCESSES = 3,
    SITES = 4
};

enum fate {
    RETURNS,
    HANGS,
    REFUSED,
    ABANDONED,
    FATES
};

/* A list ends with EVENT_PROCESS, which is 0. */
static const enum event_type lives[FATES][4] = {
    [RETURNS] = {EVENT_REGISTER, EVENT_FIRE, EVENT_SPENT},
    [HANGS] = {EVENT_REGISTER, EVENT_FIRE},
    [REFUSED] = {EVENT_REGISTER, EVENT_REJECT},
    [ABANDONED] = {EVENT_REGISTER},
};

struct truth {
    uint64_t of_fate[FATES], lost;
    uint64_t abandoned_after_losses;
};

/* Events are lost only among the first `lossy_steps`. Processes use the same ids as each other. */
static struct truth play(struct story *story, GRand *random, int lossy_steps) {
    struct truth truth = {0};
    enum fate fates[CALLBACKS];
    int told[CALLBACKS] = {0}, steps = 0;
    for (int i = 0; i < CALLBACKS; i++) {
        fates[i] = g_rand_int_range(random, 0, FATES);
        truth.of_fate[fates[i]]++;
    }
    for (int unfinished = CALLBACKS; unfinished;) {
        int i = g_rand_int_range(random, 0, CALLBACKS);
        enum event_type type = lives[fates[i]][told[i]];
        if (!type)
            continue;
        unfinished -= !lives[fates[i]][++told[i]];
        story->tag = 1 + i % PROCESSES;
        if (steps++ < lossy_steps && g_rand_boolean(random)) {
            TELL(story, EVENT_LOSS, .loss.events = 1);
            truth.lost++;
            truth.abandoned_after_losses = 0;
        } else {
            TELL(story, type,
                 .callback = {.id = (uint64_t)(i / PROCESSES) << 32, .site = 1 + i % SITES});
            truth.abandoned_after_losses += fates[i] == ABANDONED;
        }
    }
    for (story->tag = 1; story->tag <= PROCESSES; story->tag++) {
        for (uint32_t site = 1; site <= SITES; site++)
            tell_site(story, site, 0x100 * site, 0x10, 0x20);
        TELL(story, EVENT_EXIT, .exit.manner = EXIT_NORMAL);
    }
    return truth;
}

static void check_whole(const struct result *result, const struct truth *truth) {
    const uint64_t *of_fate = truth->of_fate;
    assert_int_equal(result->totals.registered, CALLBACKS - of_fate[REFUSED]);
    assert_int_equal(result->totals.rejected, of_fate[REFUSED]);
    assert_int_equal(result->totals.fired, of_fate[RETURNS] + of_fate[HANGS]);
    assert_int_equal(result->totals.not_judged, 0);
    assert_int_equal(result->rows->len, SITES);
    uint64_t runs = 0;
    for (guint i = 0; i < result->rows->len; i++) {
        const struct row *row = result->rows->pdata[i];
        assert_int_equal(row->tally.registered, row->tally.fired + row->never_fired);
        assert_int_equal(row->tally.latency.count, row->tally.fired);
        runs += row->tally.run.count;
    }
    assert_int_equal(runs, of_fate[RETURNS]);
}

static void only_what_no_loss_explains_is_accused(void **state) {
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        story_begin(state);
        struct truth truth = play(*state, random, seed % 2 ? g_rand_int_range(random, 0, 700) : 0);
        const struct result *result = story_conclude(*state);
        assert_int_equal(result->losses.events, truth.lost);
        assert_int_equal(count_found(result, "pending-at-exit"), truth.abandoned_after_losses);
        assert_int_equal(result->totals.never_fired, truth.abandoned_after_losses);
        assert_in_range(result->totals.fired, 0, truth.of_fate[RETURNS] + truth.of_fate[HANGS]);
        assert_in_range(result->totals.registered, 0, CALLBACKS);
        if (!truth.lost)
            check_whole(result, &truth);
        story_end(state);
    }
}

static void a_callback_that_ended_well_is_forgotten(void **state) {
    story_begin(state);
    struct story *story = *state;
    for (uint64_t id = 0; id < 1000; id++) {
        tell_register(story, id, 1);
        if (id % 2)
            tell_run(story, id);
        else
            TELL(story, EVENT_REJECT, .callback.id = id);
    }
    assert_int_equal(g_hash_table_size(story->model->latest->open), 0);
    story_end(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_no_loss_explains_is_accused),
        cmocka_unit_test(a_callback_that_ended_well_is_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
