/* The text of a key, which may be the output of a command that the owner has named. */
#pragma once

#include "base/process/loop.h"
#include "base/text/json.h"

/* False while its command runs. `finished` is called when that ends, and is the same each time. */
bool key_ready(const cJSON *key, callback *finished);

const char *key_text(const cJSON *key); /* once it is ready; NULL if its command failed */
void key_forget(const cJSON *key);      /* so that its command is run again */
