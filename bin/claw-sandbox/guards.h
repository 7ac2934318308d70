/*
 * The search for what is hidden below a mount, and for what stays read-only below a writable one.
 * Neither touches a file that Git tracks, or the agent's next commit would delete it.
 */
#pragma once

#include "mount_policy.h"

#define SECRET_NAMES                                                                               \
	".ssh .gnupg .gpg .aws .azure .gcloud .kube .docker .password-store .secrets .credentials "    \
	".credentials.json .netrc .npmrc .pypirc .pgpass .git-credentials .vault-token .env "          \
	"id_rsa id_dsa id_ecdsa id_ed25519"

bool guards_is_secret_name(const char *name);

/* Adds to the verdict's `hidden`, `guarded` and `ignored`. It stops soon after PLACES_MAX. */
void guards_find(struct verdict *verdict, const char *mount, const cJSON *mounts,
                 const cJSON *allowlist);
