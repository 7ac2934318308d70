#include "connection.h"

#include "base/text/text.h"
#include "driver/agent.h"

char *acp_session;

void acp_add_arguments(struct strings *argv, const char *key)
{
	json_each (line, json_get(agent_manifest, key))
		strings_split(argv, line->valuestring, " ");
}

static cJSON *message(const char *method, cJSON *params)
{
	if (acp_session)
		json_set_string(params, "sessionId", acp_session);
	return json_make("{jsonrpc: %s, method: %s, params: %p}", "2.0", method, params);
}

void acp_call(const char *method, cJSON *params, rpc_reply_fn *on_reply)
{
	rpc_call(message(method, params), on_reply);
}

void acp_cancel(void)
{
	rpc_send(message("session/cancel", cJSON_CreateObject()));
}

void acp_respond(const cJSON *request, const char *field, cJSON *value)
{
	cJSON *response = json_make("{jsonrpc: %s, id: %p}", "2.0", json_copy(json_get(request, "id")));
	json_set(response, field, value);
	rpc_send(response);
}

/* Some agents say only "Internal error", and put the reason in the error's data. */
char *acp_error(const cJSON *reply)
{
	static const char generic[] = "Internal error: ";
	if (!cJSON_IsObject(json_get(reply, "error")))
		return NULL;
	const char *details = json_string(reply, "error.data.details");
	const char *reason = details ? details : json_text(reply, "error.message");
	return xstrdup(reason + (text_starts(reason, generic) ? strlen(generic) : 0));
}

const char *acp_error_cause(const cJSON *reply)
{
	autofree char *reason = acp_error(reply);
	long long code = json_integer(reply, "error.code"); /* which may be an HTTP status */
	return code == ERROR_NO_LOGIN ? "login" : failure_cause(code, reason);
}

bool acp_fail_on_error(const cJSON *reply)
{
	autofree char *reason = acp_error(reply);
	if (reason)
		agent_fail(acp_error_cause(reply), "%s", reason);
	return reason;
}
