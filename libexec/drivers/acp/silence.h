/*
 * The protocol has no word for a retry, so an agent that waits out a rate limit only goes silent.
 * This fails the turn then, going by what the agent or the gateway wrote to standard error.
 */
#pragma once

void silence_restart(void); /* the run has begun, or has made progress */

/* The last line there since then that tells of a limit, or NULL. Forgets them all. Caller frees. */
char *silence_take_limit(void);
