/* Tracks recent sends, so that previews never use up the rate that replies need. */
#pragma once

#include <stdbool.h>

/* A `key` is chat_key's. */
void pace_count(const char *key);                         /* counts a post or an edit */
long long pace_preview_wait(const char *key, bool group); /* until a preview may be sent */
long long pace_take_typing(const char *key); /* 0, and counts it; or how long to wait */
