/*
 * Changes to the lists of who may speak. A variable overrides its list in the file, and may be set
 * for the receiver alone, so the receiver leaves word in state/channels/NAME/variables.json.
 */
#pragma once

#include "base/text/json.h"

#define ROSTER_LISTS "owners allow groups open_groups"

void roster_note_variables(const char *channel);

/* A variable that the receiver had for one of these keys, and we lack. Borrowed, or NULL. */
const char *roster_missing_variable(const char *channel, const char *keys);

/* A channel with an owner, whose token or owners only its receiver was given. Borrowed, or NULL. */
const char *roster_channel_elsewhere(void);

/* The variable that overrides a list, here or in the receiver, or NULL. Borrowed. */
const char *roster_variable(const char *channel, const char *list);

cJSON *roster_read(const char *channel, const char *list); /* the ids in force; caller frees */

/* Each returns NULL, or why not; caller frees. */
char *roster_add(const char *channel, const char *list, const char *id);
char *roster_remove(const char *channel, const char *list, const char *id);
