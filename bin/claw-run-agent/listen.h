/* Takes what a driver says to its turn, to a question for the owner, or between turns to a chat. */
#pragma once

#include "underway.h"

void listen_to_driver(struct seat *seat);
