/* Turns injected bytes into a prompt. */
#pragma once

#include "base/text/buf.h"
#include "store/record/record.h"

/*
 * For `workspace`, or for main if that is NULL. Returns NULL if the bytes are blank, or if *refusal
 * (borrowed) says why they cannot be used. Caller frees.
 */
cJSON *prompt_record(const struct buf *bytes, const char *workspace, const char **refusal);

#define PROMPT_TOO_LARGE "it is larger than the limit of 8 MiB"
