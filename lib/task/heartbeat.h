/* When the built-in task beats, and what it says. */
#pragma once

#include "task/calendar.h"

#include <stdbool.h>

#define HEARTBEAT_FILE "heartbeat.md"

/* The text of main's file, or NULL if it asks for nothing. Caller frees. */
char *heartbeat_prompt(time_t *written);

char *heartbeat_mistake(void); /* in its settings, or NULL; caller frees */
bool heartbeat_is_active(time_t instant);
time_t heartbeat_next(time_t after); /* NEVER if it is off */
