/* An edit, or a forward that was sent with a comment, amends a message that came before it. */
#pragma once

#include "outcome.h"

item_handler *amend_handler(const cJSON *record, const struct grant *grant); /* or NULL */

/* Makes a claimed amendment part of `target`, and frees it. False if the disk refuses. */
bool amend_merge(struct item *target, struct item *amendment);
