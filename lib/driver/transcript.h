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

	char *error;        /* Pi: why its last call of the model failed */
	char *thread;       /* Codex: the one that was opened, among its subagents' */
	struct usage total; /* Codex: of the whole thread */
};

/* Each passes over the others' lines. */
void claude_hear(struct transcript *transcript, const cJSON *line);
void codex_hear(struct transcript *transcript, const cJSON *line);
void pi_hear(struct transcript *transcript, const cJSON *line);

bool codex_is_subagent(const struct transcript *transcript, const cJSON *line);

/* What the parsers share. A message is whole, whether or not it came in deltas first. */
void transcript_session(struct transcript *transcript, const char *id);
void transcript_delta(struct transcript *transcript, const char *text);
void transcript_message(struct transcript *transcript, const char *text);
void transcript_tool(struct transcript *transcript, const char *name, const cJSON *input);
void transcript_retry(struct transcript *transcript, const char *cause, const char *reason,
                      long long delay);

/* Each ends the turn. */
void transcript_done(struct transcript *transcript);
void transcript_failed(struct transcript *transcript, const char *cause, const char *text);
void transcript_aborted(struct transcript *transcript);

void transcript_clear(struct transcript *transcript); /* as it was at the start */

/* "login", "quota" or "other", from an HTTP status (or 0) and an error's words. */
const char *failure_cause(long long status, const char *text);

/* The command, path or query in a tool's input, or NULL. Borrowed. */
const cJSON *tool_subject(const cJSON *input);
