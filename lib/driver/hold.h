/*
 * A hold says that an agent refuses work. It is a file in state/holds: see claw-run-agent(1).
 * Each model has its own, as a limit may be one model's. So has each shared workspace, as guests
 * use another account, and their agents could forge a refusal. The caller frees what these return.
 */
#pragma once

#include "base/text/json.h"

#define HOLDS_DIRECTORY "state/holds"

cJSON *hold_new(const char *provider, const char *model, const char *workspace);  /* not saved */
cJSON *hold_read(const char *provider, const char *model, const char *workspace); /* or NULL */
cJSON *holds_read(void);                   /* an array, with those that are due too */
cJSON *holds_active(const char *provider); /* an array; of all providers, with NULL */
bool hold_save(const cJSON *hold);         /* logs a failure */
void hold_remove(const cJSON *hold);
void holds_request_review(void); /* a runner that holds messages watches the directory */

bool hold_is_active(const cJSON *hold); /* false for NULL, and once the next try is due */
char *hold_explain(const cJSON *hold);  /* one sentence: who refuses, why and until when */
