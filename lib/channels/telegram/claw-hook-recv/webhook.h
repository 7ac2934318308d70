/* Registers a webhook and serves it, for as long as the loop runs. */
#pragma once

void telegram_webhook(void);
