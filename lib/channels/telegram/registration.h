/* The webhook as Telegram knows it. claw remembers its own, so that it never removes another's. */
#pragma once

#include "channels/telegram/api.h"

bool registration_note(const char *url); /* before it is registered; false, with errno */

/* After a 409: removes the webhook if it is claw's, or else reports. It ends in account_pause. */
void registration_yield(const struct http_response *conflict);
