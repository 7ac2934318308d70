/* The last messages that this receiver took, by which it knows what an edit or a forward amends. */
#pragma once

#include "store/record/record.h"

/* Of the message's own text and files. Take it before access_admit changes the text. */
uint64_t recent_fingerprint(const cJSON *record);

void recent_add(const cJSON *record, uint64_t fingerprint); /* an edit updates its original */
const uint64_t *recent_find(const char *id);                /* its fingerprint, or NULL */

/* The id of the message that its sender wrote together with this forward, or NULL. Borrowed. */
const char *recent_comment_on(const cJSON *forward);

/* The sender's own words, and no command: what may be sent along with a forward. */
bool is_comment(const cJSON *record);
bool written_together(const cJSON *earlier, const cJSON *later);
