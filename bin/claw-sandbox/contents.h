/* Decides what a sandbox shows. */
#pragma once

#include "sandbox.h"
#include "view.h"

/* Fills the view. Returns NULL, or why the command cannot run on this host; caller frees. */
char *contents_list(struct sandbox *sandbox, struct view *view);
