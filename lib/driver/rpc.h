/* JSON lines to the agent, and the matching of its replies to our calls. */
#pragma once

#include "base/text/json.h"

typedef void rpc_reply_fn(const cJSON *reply);

/* Each takes the message over. A call gets an id, and `on_reply` (or NULL) gets its reply. */
void rpc_send(cJSON *message);
void rpc_call(cJSON *message, rpc_reply_fn *on_reply);
void rpc_dispatch(const char *id, const cJSON *reply);

/* Forgets the calls that are waiting. `id_key` is the field in which a call carries its id. */
void rpc_reset(const char *id_key);
