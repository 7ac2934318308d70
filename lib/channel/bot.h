/* For the platforms on which claw is a bot with a token. The caller frees what these return. */
#pragma once

#include "base/text/json.h"

char *bot_account(const char *channel); /* a digest of the token and the API address */

/*
 * The chat commands to register, as [{name, description}]. The platform rejects the whole menu for
 * one bad name, so names with more than a-z, 0-9 and `punctuation` are left out. They can still be
 * typed.
 */
cJSON *bot_menu(const char *punctuation, size_t description_units);
