/* What an agent does between turns. `last` is its latest message, whose chat is told. */
#pragma once

#include "base/text/json.h"

struct background;

/* The driver's `event` names all that now runs. *work is NULL while nothing does. */
void background_update(struct background **work, const cJSON *event, const char *workspace,
                       const cJSON *last);
bool background_keeps_agent(const struct background *work); /* a daemon alone does not */
void background_lost(struct background **work);             /* tells the chat, if anything ran */
void background_recover(void); /* tells of the work that was lost when a runner died */

/* Sends what the agent said without a prompt, as when such work has finished. */
void background_reply(const char *said, const char *workspace, const cJSON *last);
