/* The programs on the owner's PATH, read-only, with what they need and no credentials. */
#pragma once

#include "sandbox.h"
#include "view.h"

/* Adds to `files` (home_files.h) what the version managers look for in a home. */
void toolchains_lend(struct sandbox *sandbox, struct view *view, cJSON *files);

void toolchains_show_program(struct view *view, const char *path); /* with its interpreter */
