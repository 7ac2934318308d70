/* What the parts of the driver share: the open session, and calls to the agent. */
#pragma once

#include "base/text/buf.h"
#include "driver/rpc.h"

#define ERROR_NO_LOGIN (-32000)
#define ERROR_NOT_FOUND (-32002)
#define ERROR_NO_METHOD (-32601)

extern char *acp_session; /* the agent's own id for it, or NULL until it is open */

void acp_add_arguments(struct strings *argv, const char *key); /* those on that manifest line */

/* Each takes its last JSON argument over. A call's params get the id of the open session. */
void acp_call(const char *method, cJSON *params, rpc_reply_fn *on_reply);
void acp_respond(const cJSON *request, const char *field, cJSON *value); /* result or error */
void acp_cancel(void);

/* The reason in a reply's error, or NULL if it has none. Caller frees. */
char *acp_error(const cJSON *reply);
const char *acp_error_cause(const cJSON *reply);
bool acp_fail_on_error(const cJSON *reply); /* true if it has ended the turn */
