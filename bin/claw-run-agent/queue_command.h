/* /queue: lists the messages that wait in a workspace, and cancels one or puts it first. */
#pragma once

#include "outcome.h"

item_handler queue_command;
