/* What becomes of a mount. It is judged when it is added, and again at each start. */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

/* Mounts, hidden places and guarded ones in a sandbox. Each may take one of 1,024 descriptors. */
#define PLACES_MAX 900

struct verdict {
	bool refused, writable;
	char *reason;           /* why it is refused, or only readable though more was asked */
	struct strings hidden;  /* keys, credentials and sockets below it */
	struct strings guarded; /* what the host would run, kept read-only below a writable one */
	struct strings ignored; /* those of the two that lie in a Git work tree, as patterns */
};

#define autoverdict __attribute__((cleanup(verdict_free)))
struct verdict verdict_on(const char *workspace, const char *path, bool writable,
                          const cJSON *mounts /* all of the workspace's */,
                          const cJSON *allowlist /* or NULL */);
void verdict_free(struct verdict *verdict);
