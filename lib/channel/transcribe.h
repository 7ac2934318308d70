/* Speech becomes text through the owner's own command, on the host. */
#pragma once

#include "base/process/child.h"

/* One of the two is NULL. `trouble` is fit for the sender's eyes. */
typedef void transcribed(void *context, const char *text, const char *trouble);

/* `done` may run at once. Until it does, *child may be ended. */
void transcribe(const char *path, struct child **child, transcribed *done, void *context);
