/* What any platform's message may carry, in a record's terms. */
#pragma once

#include "base/text/buf.h"
#include "store/record/record.h"

#define CONTENT_UNREADABLE                                                                         \
	"I cannot read that kind of message. Send text, a photo, a file or a voice message."

/* `point` is {latitude, longitude}. The rest may be "". */
void content_add_place(struct buf *words, const cJSON *point, const char *name,
                       const char *address);

/* Asks the intake for a file. Takes over `handle`, which tells the receiver's hook where it is. */
void content_add_file(cJSON *record, cJSON *handle, const char *name, long long size, bool voice);

void content_set_quote(cJSON *record, const char *text, const char *sender); /* unless it is "" */

/* The sender gets these words of claw's, and the agent gets nothing. */
void content_set_notice(cJSON *record, const char *text);
