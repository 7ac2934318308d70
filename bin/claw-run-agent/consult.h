/* What passes between a conversation's own agent and another that /consult asks. */
#pragma once

#include "access/access.h"

/* Tells the consulted agent its part, and what the conversation's own agent last said. */
void consult_add_context(struct buf *context, const cJSON *record, const char *workspace);

/* If the record was a /consult, leaves its question and answer for the conversation's next turn. */
void consult_keep(const cJSON *record, const struct grant *grant, const char *answer);
char *consult_path(const cJSON *record, const char *workspace); /* of that note; caller frees */
