/* Reads what people have written in a chat, and in its threads, since its cursor. */
#pragma once

#include "channels/slack/api.h"

struct history {
	const char *chat;
	unsigned long long after;
	cJSON *found;           /* the caller's array, to which messages are added in no order */
	bool has_top;           /* all that is outside threads has been read */
	struct strings threads; /* those still to read */
	char *page;             /* Slack's cursor for the next page, or NULL */
};

struct history history_begin(const char *chat, cJSON *found);
bool history_is_complete(const struct history *history); /* it then holds no memory */

/* Asks for the next page. Give history_take its body, or NULL to skip what cannot be read. */
void history_ask(const struct history *history, slack_done *done, void *context);
void history_take(struct history *history, const cJSON *body);
