/* What has lately gone to each chat, so that previews use only what replies can spare. */
#pragma once

#include <stdbool.h>

/* A `key` is chat_key's. */
void pace_count(const char *key);                  /* a message, an edit or a draft */
long long pace_spare(const char *key, bool group); /* how long until a preview may go */

void pace_hold(const char *key, long long wait); /* the platform has said to wait */
long long pace_held(const char *key);            /* what is left of that */
