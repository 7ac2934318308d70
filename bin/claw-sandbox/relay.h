/*
 * A terminal of the sandbox's own, relayed to the owner's. On the owner's itself, TIOCSTI would
 * let the agent type commands for the shell outside.
 */
#pragma once

int relay_open(void); /* the end for the sandbox */
void relay_start(void);
void relay_finish(void);
