/* Finds a file's media type from its first bytes, since its name may be wrong. */
#pragma once

#include "base/text/json.h"

/* Sets `type` (text/plain or octet-stream if unknown), and `width` and `height` if it can. */
void sniff_file(int fd, cJSON *entry);

const char *sniff_extension(const char *type); /* with its dot, or "" */
