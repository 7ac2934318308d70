/* Handles the owner's answer to an open question, whoever asked it. */
#pragma once

#include "outcome.h"

item_handler answer_by_button;                     /* /answer ID NUMBER */
item_handler *answer_handler(const cJSON *record); /* NULL if that message answers nothing */
