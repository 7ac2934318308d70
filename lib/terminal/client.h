/*
 * The owner's terminal as a channel: it queues messages, and picks up the replies to them. When no
 * runner holds the queue, it runs the stages itself. Ctrl-C withdraws or aborts its messages.
 */
#pragma once

#include "store/record/record.h"

#define TURN_FAILED 1

struct client {
	int (*show)(const cJSON *reply); /* returns 0, or a status for the program to end with */
	void (*prompt)(void);            /* it is the owner's turn to type; NULL if nobody types */
	const char *workspace;           /* NULL for main */
	bool takes_unaddressed;          /* also show what is for no terminal in particular */
};

void client_open(struct client client);

/* Queues a message, with any `fields` added to its record. It owns `fields`. */
void client_send(const char *text, cJSON *fields);
void client_prompt_if_idle(void);
void client_end_input(void *context); /* the loop ends once every message is answered */
