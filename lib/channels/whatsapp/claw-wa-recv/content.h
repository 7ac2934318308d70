/* What a WhatsApp message says. */
#pragma once

#include "store/record/record.h"

/* Adds the message, quote and file, or a notice that it cannot be read. False if it is empty. */
bool whatsapp_add_content(cJSON *record, const cJSON *message);
