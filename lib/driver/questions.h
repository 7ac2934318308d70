/* The agent's questions, put to the user one at a time. */
#pragma once

#include "base/text/json.h"

/*
 * `asked` is the agent's own line. Either `answers` has a text for each of its questions, or it is
 * NULL and `refusal` tells the agent why.
 */
typedef void asking_reply(const cJSON *asked, const cJSON *answers, const char *refusal);

/* `key` is the agent's name for its request. `questions` is [{question or title, options}]. */
void asking_questions(const cJSON *key, const cJSON *asked, const cJSON *questions,
                      asking_reply *reply);

/* Each shows the user all of what is to be allowed, or refuses it. `text` is Markdown. */
void asking_approval(const cJSON *key, const cJSON *asked, const char *text, asking_reply *reply);
void asking_permission(const cJSON *key, const cJSON *asked, const char *tool, const cJSON *input,
                       asking_reply *reply);

void asking_answer(const cJSON *answer);
void asking_withdraw(const cJSON *key); /* NULL for all */
