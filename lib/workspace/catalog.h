/* Which workspaces there are, and which names a new one may have. */
#pragma once

#include "base/text/buf.h"

void catalog_names(struct strings *names); /* main first, even before it is made */
void catalog_require(const char *name);    /* exits unless there is one of that name */

/* Makes it if need be, and makes it shared if asked. Returns NULL, or why not; caller frees. */
char *catalog_provide(const char *name, bool shared);
