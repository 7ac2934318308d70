/* The owner at a terminal, as a channel: it queues messages, and picks up the replies to them. */
#pragma once

#include "store/record/record.h"

/*
 * `heard` gets each reply and progress record for this terminal, and with `overhears` those for
 * no terminal in particular. When no runner holds the queue, the client runs the stages itself.
 */
void client_open(void (*heard)(const cJSON *record), bool overhears);

cJSON *client_message(const char *text); /* a record from this terminal; caller frees */
char *client_put(const cJSON *record);   /* its file, to remove before its turn; caller frees */
bool client_runs_stages(void);

/* Ends the loop once our own stages have finished, or have gone on to someone else's message. */
void client_close(int status);
