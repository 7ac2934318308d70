/* What the owner has set up for their own work. A private workspace gets it, a shared one never. */
#pragma once

#include "sandbox.h"
#include "view.h"

/* The view must already hold all that the agent can write. */
void owner_setup_lend(struct sandbox *sandbox, struct view *view);
