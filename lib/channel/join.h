/* Joins the parts of a message into one record, once their files are downloaded. */
#pragma once

#include "store/record/record.h"

/* Either may be NULL, but not both. The caller frees them. */
struct joined {
	cJSON *notice; /* for the sender: transcripts, and what went wrong */
	cJSON *record; /* for the agent, with the first part's id */
};

struct joined join(const cJSON *parts);

/* A notice that a download is late, with one id for the whole message. Caller frees. */
cJSON *join_delay_notice(const cJSON *part, const cJSON *file, const char *reason);

void join_drop_quoted(cJSON *record);  /* removes its quote, with that message's files */
void join_strip_fields(cJSON *record); /* removes the fields that only the intake uses */
