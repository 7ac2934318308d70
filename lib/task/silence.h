/* HEARTBEAT_OK and NO_REPLY, by which the agent says that there is nothing to tell. */
#pragma once

#include <stdbool.h>

bool silence_is(const char *text); /* a token alone, however it is dressed */

/* In place. They return `text`. */
char *silence_strip(char *text);    /* a token at either end, or on a line of its own */
char *silence_withhold(char *text); /* that, and an end that may yet become one */
