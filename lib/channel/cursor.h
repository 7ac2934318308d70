/*
 * state/channels/CHANNEL/cursor.json: how far a receiver has read, on a platform from which missed
 * messages must be fetched. It is never ahead of what is committed. If it lags, messages are read
 * again, and the intake drops them as duplicates. A position is a number that rises with time.
 *
 *   since  every message up to this position has been handled
 *   read   by chat: a later position, for that chat alone
 */
#pragma once

#include "base/process/clock.h"
#include "base/text/json.h"

/* How far out of order different chats' messages may arrive. */
#define CURSOR_REORDER_WINDOW (10 * SECOND)

void cursor_open(const char *channel, unsigned long long now); /* a first start reads from `now` */
void cursor_save(void); /* now, if it has changed; a timer saves it otherwise */

unsigned long long cursor_of(const char *chat);
void cursor_advance(const char *chat, unsigned long long position);
void cursor_advance_all(unsigned long long position);

/* The platform's own members, which are saved with the next advance. The cursor owns `value`. */
const cJSON *cursor_get(const char *field); /* borrowed */
void cursor_set(const char *field, cJSON *value, bool save_now);

/* Makes `key` the last in the object `field`, which keeps only the last `most`. NULL removes it. */
void cursor_note(const char *field, const char *key, cJSON *value, int most);
