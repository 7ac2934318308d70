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
 * Counts a message that might be an echo. Past the cap, it goes to queue/failed and must not run.
 */
enum echo {
	ECHO_UNLIKELY,
	ECHO_FIRST_CAPPED,
	ECHO_CAPPED,
};
enum echo echo_count(const cJSON *record);

#define ECHO_NOTICE                                                                                \
	"This chat has had more than 20 exchanges in a minute, so I may be answering myself. I have "  \
	"set the last message aside: wait a minute, and send /retry if it was yours."
