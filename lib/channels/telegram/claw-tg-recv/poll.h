/* Long polling, for as long as the loop runs. */
#pragma once

void telegram_poll(void);
