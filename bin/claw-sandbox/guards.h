/*
 * Searches a mount for secrets, which are hidden, and for files that the host would run, which are
 * guarded: kept read-only. Files that Git tracks are left alone, or a commit would delete them.
 */
#pragma once

#include "mount_policy.h"

#define SECRET_NAMES                                                                               \
	".ssh .gnupg .gpg .aws .azure .gcloud .kube .docker .password-store .secrets .credentials "    \
	".credentials.json .netrc .npmrc .pypirc .pgpass .git-credentials .vault-token .env "          \
	"id_rsa id_dsa id_ecdsa id_ed25519"

bool guards_is_secret_name(const char *name);

/* Adds to the policy's `hidden`, `guarded` and `ignored`. It stops soon after BINDS_MAX. */
void guards_find(struct mount_policy *policy, const char *mount, const cJSON *mounts,
                 const cJSON *allowlist);
