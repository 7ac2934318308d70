/* When an owner calls the bot in a group that is not allowed, their direct chat gets a button. */
#pragma once

#include "store/record/record.h"

/* Turns a refused message from such a group into that notice. False if there is none to send. */
bool group_offer(cJSON *record);
