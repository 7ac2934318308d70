/* The waits that platforms' rate limits have imposed on this process, each under a key. */
#pragma once

/* Returns the wait, rounded up. It never shortens one that is running. */
long long cooldown_start(const char *key, long long wait);
long long cooldown_left(const char *key); /* or 0 */
