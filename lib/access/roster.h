/*
 * The lists of who may speak. An environment variable overrides a list in the settings file, and
 * may be set for the receiver alone. So that other processes can tell, each receiver saves which
 * variables it has in state/channels/NAME/variables.json.
 */
#pragma once

#include "store/settings/edit.h"

#define ROSTER_LISTS "owners allow groups open_groups"

void roster_save_variables(const char *channel);

/* A variable for one of `keys` that the receiver has and this process lacks. Borrowed, or NULL. */
const char *roster_missing_variable(const char *channel, const char *keys);

/* A channel with an owner, whose token or owners only its receiver has. Borrowed, or NULL. */
const char *roster_receiver_channel(void);

/* The variable that overrides a list, here or in the receiver, or NULL. Borrowed. */
const char *roster_variable(const char *channel, const char *list);

cJSON *roster_read(const char *channel, const char *list); /* the ids in force; caller frees */

/* Adds or removes an id. Returns NULL, or an error; caller frees. */
char *roster_edit(enum settings_edit how, const char *channel, const char *list, const char *id);
