/* Puts what a message shows in its record, the same way for every platform. */
#pragma once

#include "base/text/buf.h"
#include "store/record/record.h"

#define CONTENT_ONLY_MENTION "[a mention, with no text]"
#define CONTENT_UNREADABLE                                                                         \
	"I cannot read that kind of message. Send text, a photo, a file or a voice message."

/* A message, or the one that it quotes, while it is being read. */
struct content {
	cJSON *record;
	bool quoted;
	const char *id; /* of a quoted message, or NULL */
	struct buf words;
	bool has_files;
};

/* Whether the words so far are a command, which anything added to them would change. */
bool content_is_command(const struct content *content);

/*
 * A mention of the bot at either end of a text only calls it, and is removed. Given the text
 * `after` one, returns where that goes on; or NULL if the mention is part of a sentence, and stays.
 */
const char *content_skip_mention(bool is_first, const char *after);

/* The same for a text with marks: those around the mention go too, from the end of `before`. */
const char *content_cut_mention(struct buf *before, const char *after);

/*
 * Shows any structured content, such as a poll, as [KIND: JSON]. Members are left out if they are
 * empty or false, or if their names match one of the space-separated shell patterns in `hidden`.
 */
void content_add_details(struct content *content, const char *kind, const cJSON *value,
                         const char *hidden);

/* `point` is {latitude, longitude}. The rest may be "". */
void content_add_place(struct content *content, const cJSON *point, const char *name,
                       const char *address);

/* Asks the intake to download a file. Takes ownership of `handle`, which is for the downloader. */
void content_add_file(struct content *content, cJSON *handle, const char *name, long long size,
                      bool voice);

/* Tells the sender, and the agent, that something could not be read. */
void content_omit(struct content *content, const char *sentence);

/*
 * Moves the words to the record, as its message or its quote. `author` wrote a quote or a forward,
 * and may be NULL. False if nothing was read.
 */
bool content_finish(struct content *content, const char *author);

void content_set_addressed(cJSON *record); /* it is for the bot, which only a group must note */

/* Turns the record into a notice: the sender gets `text`, and the agent gets nothing. */
void content_set_notice(cJSON *record, const char *text);

/* In UTC, a time that an app shows in its reader's zone. Caller frees. */
char *content_time(long long seconds);
