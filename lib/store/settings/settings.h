/* settings.json, checked, with the variables and defaults applied. */
#pragma once

#include "base/process/loop.h"
#include "base/text/json.h"

#define CHAT_CHANNELS "telegram discord whatsapp"

/* In the home: the linked account's JIDs, a line each. It is the last of WhatsApp's owners. */
#define WHATSAPP_ACCOUNT "state/channels/whatsapp/account"

void settings_open(const char *log_topic); /* opens the home too; exits 78 on a mistake */

/* Follows changes to the file from now on. A broken file is reported, and changes nothing. */
void settings_follow(callback *changed);

/* Reads the file now if it has changed, for a decision that cannot wait for the event. */
void settings_refresh(void);

/* Each lends its value until the settings next change. The key is a printf template. */
const cJSON *setting(const char *key, ...) PRINTF(1);     /* or NULL */
const char *setting_text(const char *key, ...) PRINTF(1); /* or NULL */
long long setting_count(const char *key, ...) PRINTF(1);

char *settings_inject_directory(void); /* absolute; caller frees */

bool settings_know(const char *key);            /* a setting, a group of them, or a name in a map */
const char *settings_variable(const char *key); /* the one that can override it, or NULL */
bool settings_only_by_variable(const char *key); /* that variable is set, and the file is silent */

enum settings_edit {
	SETTINGS_SET, /* a NULL value unsets */
	SETTINGS_ADD, /* to a list */
	SETTINGS_REMOVE,
};

/* Changes one key in the file, if the result is valid. Returns NULL, or why not; caller frees. */
char *settings_edit(enum settings_edit edit, const char *key, const cJSON *value);
