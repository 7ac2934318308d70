/* The bot that the settings name, as either receiver needs it: who it is, and whether it works. */
#pragma once

#include "channels/telegram/api.h"

/*
 * Calls `work` once Telegram has said who the bot is, and again after each account_pause. When the
 * settings name another bot, all begins again, and `anew` is true.
 */
void account_follow(void (*work)(bool anew), callback *settings_changed);
const cJSON *account_bot(void); /* what getMe returned, borrowed; NULL until then */

/* One at a time: a later call, or another bot, cancels it. */
void account_call(const char *method, struct http_request request, http_done *done);
void account_pause(long long delay);

/* Reports a failed call and pauses; or exits 78, if the token is refused. */
void account_back_off(const char *trouble, const struct http_response *response);

void account_offer_menu(void); /* of commands, in the background */
