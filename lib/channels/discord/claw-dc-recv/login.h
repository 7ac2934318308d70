/*
 * The pace of logins. Discord revokes the token of a bot that identifies 1,000 times in a day, so
 * the count and the delay are in state/channels/discord/login.json, where they outlast a restart.
 */
#pragma once

long long login_wait(void); /* until the next is allowed; a long wait shows in the health */
void login_begin(void);     /* before each Identify */
void login_succeeded(void);
_Noreturn void login_refused(const char *reason); /* exits 78 */
