/* The bridge's messages as records. */
#pragma once

#include "channel/intake.h"

extern const struct receiver whatsapp_receiver;

/* True when it is dealt with, which an ignored one is; false, with errno, to offer it again. */
bool whatsapp_offer(const cJSON *message);

long long whatsapp_sent_at(const cJSON *message); /* or 0 if it does not say */
