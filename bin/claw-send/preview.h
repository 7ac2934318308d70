/* What a chat shows while its turn runs: typing, and one message that is edited in place. */
#pragma once

#include "store/record/record.h"

void preview_show(const cJSON *progress);
void previews_on_reply(const cJSON *reply); /* if it is the outcome, its preview ends */
void previews_end(void);
