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
	bool permission;      /* the choices mean yes and no */
	bool takes_text;      /* any other words are an answer too */

	/* Gets {choice, text} or {text}. The asker then closes the question. */
	void (*answered)(void *context, const cJSON *answer);
	void *context;
};

/* Sets *message to the record that asks it, for the caller to send and free. Or NULL and errno. */
struct question *question_open(const struct question_plan *plan, cJSON **message);
void question_close(struct question *question);

/* Call it when the last part of any message has gone out. False, with errno, on a disk error. */
bool question_note_sent(const cJSON *message, const char *message_id);

/* Each returns the text that confirms an answer, or NULL if it answered nothing. Caller frees. */
char *question_press(const char *id, long choice); /* a button, counted from 1 */
char *question_reply(const cJSON *record);         /* a message typed in the question's chat */

bool question_accepts(const cJSON *record);  /* whether question_reply would take it as an answer */
bool question_waits_in(const cJSON *record); /* whether one is open in that message's chat */
