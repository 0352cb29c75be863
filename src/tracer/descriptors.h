/* Keeps LTTng's descriptors out of the program's way: at high numbers, to no more than half of its
 * limit, and known to the preload's close. Any thread may call it. */
#pragma once

#include "tracer/interface.h"

/* LTTng opens descriptors before the tracer is attached, so it owns the record until then. */
void descriptors_start(struct preload *preload);

/* The program is about to put a file of its own at this number. Recording ends for good. */
void descriptor_taken(int descriptor);

/* Whether a number that LTTng takes for its own is not. Safe in a signal handler. */
bool descriptor_is_lost(int descriptor);

/* Ends the recording too if they were closed by a raw system call. The monitor calls it. */
void descriptors_check(void);
