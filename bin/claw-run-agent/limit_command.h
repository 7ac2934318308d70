/* /limit: shows the holds, and carries out the owner's choices about them. */
#pragma once

#include "outcome.h"

item_handler limit_command;
