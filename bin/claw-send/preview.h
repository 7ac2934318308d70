/* What a chat shows while its turn runs: typing, and the answer so far. Replies always go first. */
#pragma once

#include "store/record/record.h"

void preview_show(const cJSON *progress);
void previews_make_way(const cJSON *reply); /* ends the preview of the turn that it settles */
void previews_end(void);
