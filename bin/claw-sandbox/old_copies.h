/*
 * Release 0.1.0 copied the owner's keys and refresh tokens into each private home, and kept what it
 * had copied in state/workspaces/NAME/lent.
 */
#pragma once

#include "sandbox.h"

void old_copies_remove(const struct sandbox *sandbox); /* once a workspace; exits if it cannot */
