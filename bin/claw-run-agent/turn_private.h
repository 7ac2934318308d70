/* What turn.c, which runs a turn, shares with turn_end.c. */
#pragma once

#include "plan.h"
#include "progress.h"
#include "refusal.h"
#include "turn.h"
#include "turn_step.h"
#include "workspace/session.h"

enum stop_reason {
	STOP_NONE,
	STOP_ABORT,
	STOP_TIMEOUT,
	STOP_SHUTDOWN,
};

struct turn {
	struct item *item;
	struct grant grant;
	struct driver_process *driver;
	int lock;
	cJSON *prompt;
	struct session session;
	cJSON *info;   /* the session's, saved when the turn ends */
	cJSON *answer; /* the outcome, while it waits for the list of changed files */
	bool isolated, is_fallback;
	bool worked; /* the agent has used a tool */
	bool prompt_sent;
	bool restarting;   /* the agent was told to stop, so that it can be given a longer prompt */
	bool session_lost; /* the agent could not resume it, so this is a second try in a new one */
	bool finished;     /* and waits only for its outcome to be committed */
	enum plan_role plan;
	enum stop_reason stop;
	struct items aborts, steers; /* commands that are not answered yet */
	struct progress progress;
	struct timer deadline;
	struct turn_step step;
};

struct tried_agent turn_agent(const struct turn *turn);
void turn_answer_oldest_steer(struct turn *turn, bool joined);

/* A turn ends in exactly one of these, and may have been freed when it returns. */
void turn_finish_answered(struct turn *turn, const cJSON *event);
void turn_finish_failed(struct turn *turn, const char *cause, const char *why);
void turn_finish_aborted(struct turn *turn);

/* Puts the message back to wait, or for a fallback. False if it cannot be, and must fail. */
bool turn_finish_refused(struct turn *turn, const char *said);
