/*
 * An agent that can write a mount could uncover a hidden file for its next start, by making Git
 * track it or by moving its directory to where names do not count. So state/hidden/ records what
 * each writable mount hid, and that stays hidden until the owner adds the mount again.
 */
#pragma once

#include "mount_policy.h"

/* Hides again what the policy would uncover. If there is any, the mount becomes read-only. */
void once_hidden_keep(struct mount_policy *policy, const char *mount);

void once_hidden_save(const struct mount_policy *policy, const char *mount);
void once_hidden_forget(const char *mount);
