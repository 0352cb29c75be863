/* What LTTng-UST has no setting for in its own life. Call the first two once. */
#pragma once

/* Keeps LTTng working until the process is gone. Its destructors would crash threads that still
 * trace, and hide what the destructors after them do. The daemon collects the buffers anyway. */
void lttng_life_extend(void);

/* `began` is called on one of LTTng's threads whenever a session starts to record this process or
 * asks for its state. It must not block. */
void lttng_life_on_session(void (*began)(void));

/* Turns our events off, and waits for the threads that are writing one. An event that the exit cuts
 * short costs its whole packet, and stalls buffers that processes share. Safe in a signal handler.
 */
void lttng_life_end(void);
