/* Tables in the owner's settings for their agent, of which a private home gets some members. */
#pragma once

#include "login_file.h"

/*
 * Puts `members` in the copy's table that `file->only` names, in place of those that were put there
 * before. Any others in it are the agent's own, and stay.
 */
void owner_settings_merge(const struct sandbox *sandbox, const struct login_file *file,
                          const cJSON *members);

/* The rules that deny or ask, from the manifest's `rules_file`. Those that allow are not lent. */
void owner_settings_lend_rules(const struct sandbox *sandbox);
