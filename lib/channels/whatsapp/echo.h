/*
 * What claw sends from the owner's account may come back looking like a message from the owner.
 * Three guards keep claw from answering such an echo: the message's id, a mark in its text, and a
 * cap on exchanges.
 */
#pragma once

#include "store/record/record.h"

char *echo_new_id(const char *nonce); /* caller frees */
bool echo_is_our_id(const char *id);

char *echo_mark(const char *text, const char *chat); /* only where it is needed; caller frees */
bool echo_is_marked(const char *text);

/*
 * Counts a message that might be an echo. Past the cap it goes to queue/failed: the first time, the
 * record then becomes a notice that says so; after that, this returns false.
 */
bool echo_admit(cJSON *record);
