/* Injects, tasks and heartbeats: the records with a `source`. This is all that the runner knows. */
#pragma once

#include "store/record/record.h"

/*
 * Where the record runs, or NULL if a person sent it. Its route only says where the answer goes, so
 * ask this before access_authorize. Caller frees.
 */
char *unattended_workspace(const cJSON *record);

struct permit {
	bool granted;  /* if not, finish the item with no reply: it was dropped, or is kept for later */
	bool isolated; /* in a fresh session, which is not saved */
	char *model;   /* NULL for the usual one; caller frees */
	cJSON *notice; /* a record to send in either case, or NULL; caller frees */
};

/* Ask once, when the item is claimed and its turn is about to start. A person is always granted. */
struct permit unattended_permit(const cJSON *record, const char *workspace);

/*
 * What the chat gets of an answer, given the `text` and `last` of the driver's `done`; NULL for
 * nothing. With no `last`, `text` is a preview, and what may yet become a silent token is left off.
 * A person gets `text` as it is. Caller frees.
 */
char *unattended_answer(const cJSON *record, const char *text, const char *last);

/*
 * Call as any turn ends, a person's too, and for one that a crash cut short. `cause` is NULL if it
 * went well, or else the outcome's `error`. `text` is the answer, or why there is none. `usage` is
 * the driver's, or NULL. Returns a notice to send after the outcome, or NULL. Caller frees.
 */
cJSON *unattended_ended(const cJSON *record, const char *cause, const char *text,
                        const cJSON *usage);
