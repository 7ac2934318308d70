/* What a chat sees before its answer, if its record asks for "progress". */
#pragma once

#include "base/process/loop.h"
#include "base/text/buf.h"
#include "steps.h"

/* Starts as {0}. */
struct progress {
	const cJSON *record; /* NULL if no progress is shown */
	struct buf said;
	char *activity; /* the tool in use, or NULL */
	struct steps steps;
	bool shown;
	long long shown_at;
	struct timer timer;
};

/* It keeps the pointer to the record. */
void progress_start(struct progress *progress, const cJSON *record, const char *workspace);
void progress_on_event(struct progress *progress, const cJSON *event);
void progress_stop(struct progress *progress);

cJSON *progress_record(const cJSON *record, const char *text); /* about it; caller frees */
