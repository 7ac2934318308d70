/* Reads a press or a message of the owner's as the answer to an open question: see question.h. */
#pragma once

#include "store/record/record.h"

/* The open question that a message answers, with its id, or NULL. Caller frees. */
cJSON *answer_find_question(const cJSON *record);
bool answer_is_awaited(const cJSON *record); /* whether any is open in that message's chat */

/* Each returns the text that confirms an answer, or NULL if it answered nothing. Caller frees. */
char *answer_with_choice(const char *id, long choice); /* counted from 1 */
char *answer_with_words(const cJSON *question, const char *words);

/* The choice of a posted question that a message makes, counted from 1, or 0. */
long answer_choice(const char *id, const cJSON *record);
