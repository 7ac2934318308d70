/* Control over a tree of processes. A function does nothing where the system cannot do it. */
#pragma once

void platform_adopt_orphans(void);              /* we become their parent, in place of init */
void platform_signal_descendants(int number);   /* in any process group */
void platform_signal_grandchildren(int number); /* and their descendants, but not our children */

/* This process and its descendants can no longer reach abstract sockets made outside them. */
void platform_block_abstract_sockets(void);
