/* Turns the bridge's messages into records for the intake. */
#pragma once

#include "channel/intake.h"

downloader whatsapp_download;

/* True if it was taken or ignored. False, with errno, if it must be delivered again. */
bool whatsapp_offer(const cJSON *message);

long long whatsapp_sent_at(const cJSON *message); /* or 0 if it does not say */
