/* Turns an agent's own JSON lines into the common events of claw-driver(7). */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

#define TURN_STOPPED "the turn was stopped"

struct usage {
	double input, output, cost; /* of this turn */
	double context, window;     /* as they stand */
};

/* Starts as {.emit = ...}. */
struct transcript {
	void (*emit)(cJSON *event); /* takes the event over */
	char *session;
	struct buf answer; /* all that was said in this turn */
	size_t message_at; /* where its newest message starts */
	bool streaming;    /* and that message is still coming */
	bool busy;         /* a turn has begun, and not ended */
	struct usage usage;
	long long resets; /* when the limit that has refused this turn ends, or 0 */
};

/*
 * Most lines are tool output or deltas, and parsing them is most of claw-jsonl-extract's work. It
 * skips a line that begins with `start`, unless it holds `unless`.
 */
struct skippable {
	const char *start, *unless;
	bool makes_events; /* so it is not skipped when all events are wanted */
};

/* Each agent's parser.c defines one. */
struct parser {
	void (*parse)(struct transcript *transcript, const cJSON *line); /* ignores other agents' */
	const struct skippable *skippable;                               /* ends with {0} */
};

extern const struct parser *const parsers[]; /* listed by the Makefile; ends with NULL */

/* For the parsers. Give a message whole, even if its deltas have been given. */
void transcript_session(struct transcript *transcript, const char *id);
void transcript_delta(struct transcript *transcript, const char *text);
void transcript_message(struct transcript *transcript, const char *text);
void transcript_tool(struct transcript *transcript, const char *name, const cJSON *input);
void transcript_todo(struct transcript *transcript, const cJSON *list, const char *text_key);
void transcript_retry(struct transcript *transcript, const char *cause, const char *reason,
                      long long delay);
void transcript_limits(struct transcript *transcript, cJSON *windows); /* takes `windows` */

/* Each ends the turn. */
void transcript_done(struct transcript *transcript);
void transcript_failed(struct transcript *transcript, const char *cause, const char *text);
void transcript_aborted(struct transcript *transcript);

void transcript_clear(struct transcript *transcript); /* as it was at the start */

/* "login", "credit", "quota" or "other", from an HTTP status (or 0) and an error's words. */
const char *failure_cause(long long status, const char *text);

/* The command, path or query in a tool's input, or NULL. Borrowed. */
const cJSON *tool_subject(const cJSON *input);
