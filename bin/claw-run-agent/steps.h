/*
 * A turn's tool calls and its to-do list. The last few go in its progress records. All go in
 * state/workspaces/NAME/steps/TOPIC, one line of JSON each, which /steps reads.
 */
#pragma once

#include "store/record/record.h"

/* Starts as {0}. */
struct steps {
	char *path; /* NULL if they are not saved */
	long long started;
	cJSON *recent, *todo;
};

void steps_start(struct steps *steps, const cJSON *record, const char *workspace);
const char *steps_add(struct steps *steps, const cJSON *event); /* returns its line; borrowed */
void steps_set_todo(struct steps *steps, const cJSON *items);
void steps_describe(const struct steps *steps, cJSON *progress);
void steps_free(struct steps *steps);
