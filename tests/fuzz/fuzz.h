/* What the targets share. Each defines `fuzz`, which libFuzzer calls with one input after another.
 */
#pragma once

#include "base/text/text.h"
#include "store/record/record.h"

#include <assert.h>

void fuzz(const char *bytes, size_t length); /* with no NUL after the bytes */

void expect_text(const char *text);      /* valid UTF-8 */
void expect_json(const cJSON *value);    /* prints as one line of text, which parses again */
void expect_record(const cJSON *record); /* what a receiver made has a route and a message */
