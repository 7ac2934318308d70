/*
 * The channel of each user's direct chat. Discord lists none, and may block a bot that opens many,
 * so each is kept on disk once it is known.
 */
#pragma once

#include "channels/discord/api.h"

char *direct_find(const char *user); /* or NULL; caller frees */
void direct_note(const char *user, const char *channel);
void direct_open(const char *user, discord_done *done, void *context); /* gives a channel object */
