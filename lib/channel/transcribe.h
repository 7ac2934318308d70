/* Turns speech into text with the command in the `transcribe` setting, which runs on the host. */
#pragma once

#include "base/process/child.h"

/* Either `text` or `error` is NULL. The error is safe to show to the sender. */
typedef void transcribed(void *context, const char *text, const char *error);

/* `done` may run before this returns. Until it runs, ending *child cancels the work. */
void transcribe(const char *path, struct child **child, transcribed *done, void *context);
