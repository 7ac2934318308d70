#pragma once

#include "base/text/buf.h"
#include "store/record/record.h"

/* The record for these bytes. NULL if they are blank, or with *refusal, which is borrowed. */
cJSON *prompt_record(const struct buf *bytes, const char **refusal);

#define PROMPT_TOO_LARGE "it is larger than the limit of 8 MiB"
