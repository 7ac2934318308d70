/* Makes one message of its parts, once their files are fetched. Private to intake. */
#pragma once

#include "store/record/record.h"

/* Either may be NULL, but not both. The caller frees them. */
struct joined {
	cJSON *notice; /* transcripts, and what went wrong */
	cJSON *record; /* under the first part's id */
};

struct joined join(const cJSON *parts);

/* Says that a download is late. All parts of a message give it the same id. Caller frees. */
cJSON *join_delay_notice(const cJSON *part, const cJSON *file, const char *reason);

void join_unmark(cJSON *record); /* removes the fields that only intake reads */
