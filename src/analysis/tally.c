#include "analysis/tally.h"

void tally_merge(struct tally *into, const struct tally *from) {
    into->registered += from->registered;
    into->rejected += from->rejected;
    into->fired += from->fired;
    histogram_merge(&into->latency, &from->latency);
    histogram_merge(&into->run, &from->run);
}

void tally_clear(struct tally *tally) {
    histogram_clear(&tally->latency);
    histogram_clear(&tally->run);
}
