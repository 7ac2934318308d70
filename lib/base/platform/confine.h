/* What each system offers for holding on to a tree of processes. Where it has nothing, no-ops. */
#pragma once

void platform_adopt_orphans(void);            /* so that a descendant stays one */
void platform_signal_descendants(int number); /* all of them, in any process group */
void platform_signal_grandchildren(int number);

/* This process and its descendants can no longer reach abstract sockets made outside them. */
void platform_forsake_abstract_sockets(void);
