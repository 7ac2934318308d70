/*
 * Limits how often the bot logs in. Discord revokes the token of a bot that does so 1,000 times a
 * day. The count is in state/channels/discord/login.json, so that it survives restarts.
 */
#pragma once

long long login_wait(void); /* until one is allowed; `claw status` shows a long wait */
void login_begin(void);     /* before each Identify */
void login_succeeded(void);
_Noreturn void login_refused(const char *reason); /* exits 78 */
