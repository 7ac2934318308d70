/* Has libexec/attach-pictures attach the files that an answer shows as ![text](path). */
#pragma once

#include "store/record/record.h"

/* `done` gets the reply back, whatever happens. If it shows no picture, that is at once. */
void pictures_attach(cJSON *reply, const char *workspace, void (*done)(void *context, cJSON *reply),
                     void *context);
bool pictures_pending(void);
