/* Decides whether malloc and free keep the tables of tracer/heap/tables.h. */
#pragma once

/* Any thread may call it, any number of times, once libc is initialised. */
void heap_settle(void);
