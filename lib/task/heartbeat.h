/* The heartbeat is a built-in task. The settings give its times, and a file gives its prompt. */
#pragma once

#include "task/calendar.h"

#include <stdbool.h>

#define HEARTBEAT_FILE "heartbeat.md"

/* The file's text from the main workspace, or NULL if it asks for nothing. Caller frees. */
char *heartbeat_prompt(time_t *written);

char *heartbeat_settings_error(void);     /* or NULL; caller frees */
bool heartbeat_is_active(time_t instant); /* within monitoring.active_hours */
time_t heartbeat_next(time_t after);      /* NEVER if it is off */
