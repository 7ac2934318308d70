/* What a crash, a filter or a dropped record left in queue/files, which no record names any more.
 */
#pragma once

void orphans_sweep(void);      /* spares what is under a day old */
void orphans_sweep_soon(void); /* from the loop, and at most once a day */
