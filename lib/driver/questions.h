/* The agent's questions, put to the user one at a time. */
#pragma once

#include "base/text/json.h"

#define REFUSED_WITH_REASON "The user said no: " /* starts a refusal that has their words */

/*
 * Gives the user's reply to the agent. `line` is the one in which it asked. Either `answers` has a
 * text for each question, or it is NULL and `refusal` says why.
 */
typedef void answer_fn(const cJSON *line, const cJSON *answers, const char *refusal);

/*
 * `key` is the agent's id for its request. Each question is {question or title, options,
 * multiSelect}.
 */
void ask_questions(const cJSON *key, const cJSON *line, const cJSON *questions, answer_fn *reply);

/* Allow or Deny. What cannot be shown to the user in full is refused. `text` is Markdown. */
void ask_approval(const cJSON *key, const cJSON *line, const char *text, answer_fn *reply);
void ask_permission(const cJSON *key, const cJSON *line, const char *tool, const cJSON *input,
                    answer_fn *reply);

extern bool questions_ask_each_time; /* what was allowed for the session does not count now */

void questions_answer(const cJSON *answer); /* claw's `answer` request */
void questions_withdraw(const cJSON *key);  /* NULL for all */
