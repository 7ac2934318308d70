/* /retry: queues failed messages again. */
#pragma once

#include "outcome.h"

item_handler retry_command;
