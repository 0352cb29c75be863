/* The counts and durations of a site or a row. A zeroed struct is an empty tally. One thread at a
 * time. */
#pragma once

#include "analysis/histogram.h"

struct tally {
    uint64_t registered, rejected, fired;
    struct histogram latency, run;
};

void tally_merge(struct tally *into, const struct tally *from);

/* Frees what its histograms hold. */
void tally_clear(struct tally *tally);
