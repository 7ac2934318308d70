/* The owner's filters, which the stages of `claw run` put between themselves and the queues. */
#pragma once

#include <stdbool.h>

/*
 * If there is a program filters/QUEUE, makes stdout a pipe to `PROGRAM | claw-queue put QUEUE`, and
 * returns true. QUEUE is incoming or outgoing. Exits 78 if the program cannot run.
 */
bool filter_open(const char *queue);
