/* What a file is, by its bytes: a name can lie. */
#pragma once

#include "base/text/json.h"

/* Sets `type`, and `width` and `height` if it can. What is unknown is text/plain or octet-stream.
 */
void sniff_file(int fd, cJSON *entry);

const char *sniff_extension(const char *type); /* with its dot, or "" */
