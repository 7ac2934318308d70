/* Puts a WhatsApp message's text, quote and file in its record. */
#pragma once

#include "store/record/record.h"

/* An unreadable message makes the record a notice. False if the message is empty. */
bool whatsapp_add_content(cJSON *record, const cJSON *message);
