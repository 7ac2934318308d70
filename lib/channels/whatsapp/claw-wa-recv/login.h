/* claw-wa-recv --login: links claw to a WhatsApp account, at a terminal. */
#pragma once

/* By QR code, or by a pairing code for `phone` unless that is NULL. Returns the exit status. */
int whatsapp_login(const char *phone);
