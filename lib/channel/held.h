/*
 * queue/held/CHANNEL: messages that wait for their other parts or their files, or that are queued
 * behind such a message in their chat. Only the intake uses this. Failure is false, with errno.
 */
#pragma once

#include "store/record/record.h"

#define SEEN_RECEIVED "recv" /* the set in which the ids of received messages are remembered */

void held_open(const char *channel); /* resumes what an earlier receiver left */

bool held_has(const char *id);
bool held_blocks(const cJSON *record);    /* an earlier message of its chat is held */
bool held_continued(const cJSON *record); /* it is a further part of a message */
bool held_same_album(const cJSON *a, const cJSON *b);

bool held_add(const cJSON *record); /* held_sync commits it */
bool held_sync(void);

void held_abort(const cJSON *command); /* cancels its sender's downloads in its chat */
