/* Whether a mount is allowed, and on what terms. Decided when it is added, and at each start. */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

/* The most mounted, hidden and guarded paths in all. Each may take one of 1,024 descriptors. */
#define BINDS_MAX 900

struct mount_policy {
	bool refused, writable;
	bool uncovered; /* it is read-only as a file that it hid would now show: see once_hidden.h */
	char *reason;   /* why it is refused, or read-only though writing was asked for */
	struct strings hidden;  /* keys, credentials and sockets below it */
	struct strings guarded; /* what the host would run, kept read-only below a writable one */
	struct strings ignored; /* those of the two that lie in a Git work tree, as patterns */
};

#define autopolicy __attribute__((cleanup(mount_policy_free)))
struct mount_policy mount_policy_for(const char *workspace, const char *path, bool writable,
                                     const cJSON *mounts /* all of the workspace's */,
                                     const cJSON *allowlist /* or NULL */);
void mount_policy_free(struct mount_policy *policy);
const char *mount_policy_mode(const struct mount_policy *policy); /* in a word */

/* Why a project may not work on `desk`, or NULL. It searches nothing. Caller frees. */
char *mount_policy_refuse_project(const char *workspace, const char *desk, bool in_place,
                                  const cJSON *allowlist);

/* Whether a real path is or holds the home, claw's state or a place for credentials. */
bool mount_policy_is_private(const char *path);
