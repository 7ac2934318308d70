/* Tracks recent sends and rate limits, so that previews never use up what replies need. */
#pragma once

#include <stdbool.h>

/* A `key` is chat_key's. */
void pace_count(const char *key);                         /* counts a post, an edit or a draft */
long long pace_preview_wait(const char *key, bool group); /* until a preview may be sent */

void pace_block(const char *key, long long wait); /* the platform reported a rate limit */
long long pace_blocked_for(const char *key);      /* what remains of that wait */
