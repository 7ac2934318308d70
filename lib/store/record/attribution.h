/*
 * Shows the agent whose words it is reading. Names are in quotes and other people's text is in code
 * blocks, so that neither can pass for claw's words or the sender's.
 */
#pragma once

#include "base/text/buf.h"
#include "store/record/record.h"

char *attribution_name(const char *name); /* of a person, who may have none; caller frees */

/* Each adds a paragraph to `out`, if there is anything to show. */
void attribution_add_quote(struct buf *out, const cJSON *record);
void attribution_add_words(struct buf *out, const cJSON *record, const char *words);
