/* The tokens that must never be written to a log or a record. */
#pragma once

void secret_register(const char *secret);
char *secret_mask(char *text); /* in place: each secret becomes as many asterisks */
