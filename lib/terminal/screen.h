/* Shows replies in a terminal, and an answer as it grows. */
#pragma once

#include "store/record/record.h"

#include <stdio.h>

void screen_progress(const cJSON *progress);
bool screen_reply(const cJSON *reply, FILE *stream); /* false if it cannot be written */
