/*
 * Values of the right type that would still be misread or ignored. One is refused when it is set.
 * If it is in the file already, it is only reported, so that it never keeps claw from starting.
 */
#pragma once

#include "base/text/json.h"

char *check_typed(const char *key, const cJSON *value); /* NULL, or the mistake; caller frees */
int check_saved(void); /* prints a line for each mistake in the settings, TZ and the tasks */
