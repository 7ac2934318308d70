/* The words of a progress message. The caller frees what these return. */
#pragma once

#include "store/record/record.h"

char *progress_answer(const cJSON *progress); /* the end of the answer so far, in Markdown */
char *progress_work(const cJSON *progress);   /* whole lines: the to-do list, and the last steps */
