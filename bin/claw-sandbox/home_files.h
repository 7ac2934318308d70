/*
 * The files and links that claw keeps in a private home. They come in groups, and
 * state/workspaces/NAME/setup/GROUP lists each group's paths, so that they can be taken away again.
 */
#pragma once

#include "sandbox.h"

/* These add to `files`, a JSON object. Each path is relative to the private home. */
void home_files_add_text(cJSON *files, const char *path, const char *text);
void home_files_add_link(cJSON *files, const char *path, const char *target);

/* Puts the files in place, and removes those that the group no longer has. */
void home_files_install(const struct sandbox *sandbox, const char *group, const cJSON *files);
