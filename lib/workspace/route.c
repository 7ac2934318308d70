/* Finds the chat to which a workspace's own messages go. */
#include "workspace/workspace.h"

#include "access/chat.h"
#include "access/policy.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "workspace/session.h"

/* NULL unless a message from that chat would reach the workspace now: access may be revoked. */
static cJSON *route_to_chat(const cJSON *chat, const char *topic, const char *name)
{
	cJSON *record = record_new(record_channel(chat), "");
	json_set_string(record, "chatId", json_string(chat, "chatId"));
	json_each (field, json_get(chat, "route"))
		json_set(record, field->string, json_copy(field));
	json_set_string(record, "threadId", text_equal(topic, WHOLE_CHAT) ? NULL : topic);
	struct grant grant = policy_decide(record);
	bool abandoned = json_get(chat, "now") || json_is(chat, "channel", CHANNEL_CLI);
	if (!abandoned && text_equal(grant.workspace, name))
		return record;
	cJSON_Delete(record);
	return NULL;
}

static cJSON *own_route(const char *name)
{
	autojson cJSON *chats = text_equal(name, WORKSPACE_MAIN) ? NULL : chats_read();
	cJSON *route = NULL;
	json_each (chat, chats) {
		if (!route)
			route = route_to_chat(chat, NULL, name);
		json_each (topic, json_get(chat, "bound"))
			if (!route)
				route = route_to_chat(chat, topic->string, name);
	}
	return route;
}

cJSON *workspace_route(const char *name)
{
	cJSON *route = own_route(name);
	autofree char *lost = access_lost_channel();
	const char *channel = lost ? lost : access_owner_channel(NULL);
	return route ? route : record_new(channel ? channel : CHANNEL_CLI, "");
}

cJSON *workspace_turn(const char *name)
{
	autofree char *path = workspace_state(name, "turn.json"), *lock = workspace_state(name, "lock");
	return lock_held(lock) ? file_json(path) : NULL; /* a crash leaves the file behind */
}

cJSON *workspace_route_now(const char *name)
{
	autojson cJSON *turn = workspace_turn(name);
	const char *variable = getenv(CONVERSATION_VARIABLE);
	autojson cJSON *own = variable ? json_parse(variable, strlen(variable), NULL) : NULL;
	autofree char *own_topic = session_topic(own), *turn_topic = session_topic(turn);
	if (json_string(turn, "channel") && (!own || text_equal(own_topic, turn_topic)))
		return record_reply(turn, "");
	struct grant grant = own_topic ? policy_decide(own) : (struct grant){0};
	return text_equal(grant.workspace, name) ? record_reply(own, "") : workspace_route(name);
}

const char *workspace_of_request(void)
{
	const char *name = getenv("CLAW_WORKSPACE");
	if (!getenv("CLAW_CONFINED"))
		return NULL;
	if (!name || !text_is_name(name))
		die(EX_NOPERM, "CLAW_CONFINED needs CLAW_WORKSPACE");
	/* Or its messages would go to the owner, and a question would take the owner's answer. */
	autojson cJSON *route = own_route(name);
	if (!route && chat_owns_name(name))
		die(EX_NOPERM, "this workspace's guest or group no longer has access to it");
	return name;
}
