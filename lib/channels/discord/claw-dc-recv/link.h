/* Downloads an attachment, whose signed link lasts about a day. */
#pragma once

#include "channel/download.h"

void discord_fetch(struct download *download);
