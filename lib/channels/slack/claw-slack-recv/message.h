/* Turns Slack's messages, commands and presses into records. */
#pragma once

#include "store/record/record.h"

/* A message's `ts`, which is its time and its id, in microseconds. 0 if it is none. */
unsigned long long slack_position(const char *ts);
char *slack_ts(unsigned long long position); /* the reverse; caller frees */

bool slack_is_direct(const char *chat);
bool slack_is_from_person(const cJSON *message);
const char *slack_thread_of(const cJSON *message); /* NULL outside a thread, and for its first */
bool slack_is_command(const cJSON *record);

/* Whether the settings let `user` speak in `chat`. In a group, a NULL user stands for anyone. */
bool slack_is_allowed(const char *chat, const char *user);

/* What a message does not say of itself. */
struct surroundings {
	const char *chat, *bot;
	bool in_our_thread;
	const cJSON *earlier; /* to quote: see LOOKUP_EARLIER */
};

/* The caller frees these. NULL if there is nothing to answer. */
cJSON *slack_message_record(const cJSON *message, struct surroundings around);
cJSON *slack_interaction_record(const cJSON *payload);
