/* What a chat sees before its answer, if its record asks for "progress". */
#pragma once

#include "base/process/loop.h"
#include "base/text/buf.h"
#include "store/record/record.h"

/* Starts as {0}. */
struct progress {
	const cJSON *record;
	struct buf said;
	char *activity;
	bool shown;
	long long shown_at;
	struct timer timer;
};

void progress_start(struct progress *progress, const cJSON *record); /* keeps the pointer */
void progress_hear(struct progress *progress, const cJSON *event);
void progress_stop(struct progress *progress);

/* Messages that are told so if their turn does not come at once. Starts as {0}. */
struct waiters {
	cJSON *untold;
	struct timer timer;
};

void waiters_add(struct waiters *waiters, const cJSON *record);
void waiters_remove(struct waiters *waiters, const cJSON *record);
void waiters_free(struct waiters *waiters);
