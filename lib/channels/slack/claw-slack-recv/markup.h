/* Writes out what Slack's apps show for the <...> codes and the escapes in a message's text. */
#pragma once

#include "base/text/json.h"

/* The text without a mention at either end of `removed`, who may be NULL. Caller frees. */
char *slack_text(const char *text, const char *removed);

bool slack_mentions(const char *text, const char *user);

/* Messages give only the ids of users and channels, so their names are looked up and noted here. */
char *slack_first_unnamed(const cJSON *message); /* an id, or NULL; caller frees */
void slack_note_name(const char *id, const char *name);
const char *slack_name(const char *id); /* or NULL; borrowed */
void slack_forget_names(void);
