/* Receives from the bridge, starting it if it is ours, for as long as the loop runs. */
#pragma once

void whatsapp_poll(void);
