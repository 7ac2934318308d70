/*
 * A question to the owner is open while its asker holds state/questions/ID.json locked. The answer
 * is ID.answer beside it, so any runner can answer for any asker. ID.sent says which message in the
 * chat is the question: only what the owner writes after that can answer it.
 */
#pragma once

#include "store/record/record.h"

struct question;

struct question_plan {
	const cJSON *route; /* a record from the chat to ask in */
	const char *text;
	const cJSON *choices; /* labels, or NULL */
	bool permission;      /* the second choice means no, and so do other words; the rest mean yes */
	bool multiple;        /* several may be chosen: the answer's text has their labels */
	bool takes_text;      /* any other words, or files, are an answer too */
	bool takes_replies;   /* they are if they quote the question */
	const char *workspace; /* where such files go */

	/* Gets {choice, text} or {text}. The asker then closes the question. */
	void (*answered)(void *context, const cJSON *answer);
	void *context;
};

/* Sets *message to the record that asks it, for the caller to send and free. Or NULL and errno. */
struct question *question_open(const struct question_plan *plan, cJSON **message);
void question_close(struct question *question);

/*
 * Makes `message`, which has its own buttons, a question that nobody waits for. It lasts until it
 * is removed, and only answer_choice reads its answers. On a disk error, only the buttons work.
 */
void question_post(const char *id, const struct question_plan *plan, cJSON *message);
void question_remove(const char *id);

/* Call it when the last part of any message has gone out. False, with errno, on a disk error. */
bool question_note_sent(const cJSON *message, const char *message_id);

/* For the runner, which saves the answers. The caller frees what they return. */
char *question_file(const char *id, const char *suffix);
cJSON *question_read(const char *id); /* NULL unless it is open */
