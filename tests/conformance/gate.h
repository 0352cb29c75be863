/* Orders a scenario's steps without timing: a gate is a host function that blocks until opened, and
 * a counter can be waited for. There is one gate, worked by one thread. The caller owns counters.
 */
#pragma once
#include <cuda.h>
#include <stdatomic.h>

/* Returns once the gate holds the stream, and with it the context's callback thread. */
void gate_close(CUstream stream);
void gate_open(void);

/* A host function that adds one to the atomic_int that it is given. */
void count(void *counter);
void await_count(const atomic_int *counter, int wanted);

/* Runs the function on a new thread that has the caller's context, and waits for it. */
void on_other_thread(void (*function)(void));
