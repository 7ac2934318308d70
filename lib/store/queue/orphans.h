/* Removes the attachments in queue/files that no record names, as after a crash or a filter. */
#pragma once

void orphans_sweep(void *context); /* spares what is under a day old; `context` is unused */
void orphans_sweep_soon(void);     /* from the loop, and at most once a day */
