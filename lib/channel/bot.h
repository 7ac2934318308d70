/* What the platforms that take claw as a bot have in common. The caller frees what these return. */
#pragma once

#include "base/text/json.h"

char *bot_account(const char *channel); /* a digest that changes with the token or the address */

/*
 * The commands to register, as [{name, description}]. One bad name would cost the whole menu, so
 * those with more than a-z, 0-9 and `punctuation` are left out. They can still be typed.
 */
cJSON *bot_menu(const char *punctuation, size_t description_units);
