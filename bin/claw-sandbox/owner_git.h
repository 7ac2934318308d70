/* The owner's Git name, harmless Git settings and global ignore file, for a private home. */
#pragma once

#include "sandbox.h"

/* Adds them to `files` (home_files.h). */
void owner_git_lend(const struct sandbox *sandbox, cJSON *files);
