/* Two things about LTTng-UST's own life that it has no setting for. Call each once, at the start.
 */
#pragma once

/* Keeps LTTng working until the process is gone. Its destructors would crash threads that still
 * trace, and hide what the destructors after them do. The daemon collects the buffers anyway. */
void lttng_life_extend(void);

/* `began` is called on one of LTTng's threads whenever a session starts to record this process or
 * asks for its state. It must not block. */
void lttng_life_on_session(void (*began)(void));
