/* Whether a stream still has the first packet that was written to it. Babeltrace2 hides sequence
 * numbers, so this looks into the stream's file. Keeps no pointer. The graph's thread. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

/* For the first packet that is read of a stream. False also where that cannot be told. */
bool first_packet_has_forerunners(const bt_stream *stream, const bt_clock_snapshot *beginning);
