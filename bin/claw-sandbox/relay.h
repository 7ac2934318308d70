/*
 * Gives the sandbox a pseudo-terminal, and copies between it and the owner's terminal. With the
 * owner's own, the agent could use TIOCSTI to type commands into the shell outside.
 */
#pragma once

int relay_open(void); /* the end for the sandbox */
void relay_start(void);
void relay_finish(void);
