/* HEARTBEAT_OK and NO_REPLY, by which the agent says that there is nothing to tell. */
#pragma once

#include <stdbool.h>

bool silence_is(const char *text); /* nothing but a token, with any markup or punctuation */

/* These remove tokens in place, and return `text`. */
char *silence_strip(char *text);    /* those that start the text or end a line */
char *silence_withhold(char *text); /* for a preview: also an unfinished one at the end */
