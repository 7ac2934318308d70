/* Puts a message's location, files and quote in its record, the same way for every platform. */
#pragma once

#include "base/text/buf.h"
#include "store/record/record.h"

#define CONTENT_UNREADABLE                                                                         \
	"I cannot read that kind of message. Send text, a photo, a file or a voice message."

/* `point` is {latitude, longitude}. The rest may be "". */
void content_add_place(struct buf *words, const cJSON *point, const char *name,
                       const char *address);

/* Asks the intake to download a file. Takes ownership of `handle`, which is for the downloader. */
void content_add_file(cJSON *record, cJSON *handle, const char *name, long long size, bool voice);

void content_set_quote(cJSON *record, const char *text, const char *sender); /* unless it is "" */

/* Turns the record into a notice: the sender gets `text`, and the agent gets nothing. */
void content_set_notice(cJSON *record, const char *text);
