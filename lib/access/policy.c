#include "access/policy.h"

#include "access/chat.h"
#include "access/identity.h"
#include "access/limit.h"
#include "access/roster.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/manifest.h"
#include "store/settings/settings.h"

#include <stdio.h>

/* Where a record comes from, by its own fields and by what was saved about its chat. */
struct origin {
	const cJSON *record;
	const char *channel, *chat;
	const char *parent;            /* the group that the chat is a thread of, or NULL */
	cJSON *saved;                  /* from chat_read */
	struct strings senders, chats; /* the ids of each, with its aliases */
};

static struct origin origin_read(const cJSON *record)
{
	const char *channel = record_channel(record), *chat = json_string(record, "chatId");
	struct origin origin = {record, channel, chat, .saved = chat_read(channel, chat)};
	const cJSON *parent = json_get(record, "parentId");
	if (!cJSON_IsString(parent))
		parent = json_get(origin.saved, "route.parentId");
	origin.parent = cJSON_GetStringValue(parent);
	identity_add(&origin.senders, channel, json_get(record, "senderId"));
	if (origin.senders.count)
		identity_add(&origin.senders, channel, json_get(record, "senderAliases"));
	identity_add(&origin.chats, channel, json_get(record, "chatId"));
	identity_add(&origin.chats, channel, json_get(record, "chatAliases"));
	identity_add(&origin.chats, channel, json_get(origin.saved, "formerly"));
	identity_add(&origin.chats, channel, parent);
	return origin;
}

#define autoorigin __attribute__((cleanup(origin_free)))
static void origin_free(struct origin *origin)
{
	strings_free(&origin->senders);
	strings_free(&origin->chats);
	cJSON_Delete(origin->saved);
}

bool policy_is(const char *channel, const char *policy, const char *value)
{
	return text_equal(setting_text("channels.%s.%s", channel, policy), value);
}

static const char *bound_workspace(const cJSON *saved, const char *topic)
{
	const cJSON *bound = json_get(saved, "bound");
	const char *name = cJSON_GetStringValue(json_member(bound, topic));
	return name ? name : json_string(bound, WHOLE_CHAT);
}

/* `id` is the guest's or the group's, or NULL in a chat where only an owner can write. */
static void allow(struct grant *grant, const struct origin *origin, enum role role, const char *id)
{
	autojson cJSON *parent = chat_read(origin->channel, origin->parent);
	const char *bound = role == ROLE_OWNER ? json_string(origin->record, "sentTo") : NULL;
	if (!bound)
		bound = bound_workspace(origin->saved, json_string(origin->record, "threadId"));
	if (!bound)
		bound = bound_workspace(parent, NULL);
	if (!bound && text_equal(origin->channel, CHANNEL_CLI)) /* from -w */
		bound = json_string(origin->record, "workspace");
	/* Checked for each message, as the chat may have been an owner's when it was bound. */
	if (bound && (!text_is_name(bound) || (id && !chat_may_share(bound))))
		bound = NULL;
	autofree char *own =
	    id ? chat_own_workspace(origin->channel, id, grant->group) : xstrdup(WORKSPACE_MAIN);
	grant->role = role;
	snprintf(grant->workspace, sizeof grant->workspace, "%s", bound ? bound : own);
}

PRINTF(2) static void refuse(struct grant *grant, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	vsnprintf(grant->refusal, sizeof grant->refusal, template, values);
	va_end(values);
	grant->role = ROLE_STRANGER;
	*grant->workspace = '\0';
}

static void decide_group(struct grant *grant, const struct origin *origin)
{
	const char *channel = origin->channel, *id = origin->parent;
	const struct strings *senders = &origin->senders;
	if (!id)
		id = origin->chat ? origin->chat : "a group with no id";
	if (policy_is(channel, "group_policy", "disabled")) {
		refuse(grant, "%s, as channels.%s.group_policy is disabled", id, channel);
		return;
	}
	bool open = identity_listed(channel, "open_groups", &origin->chats);
	grant->group_allowed = open || identity_listed(channel, "groups", &origin->chats) ||
	                       policy_is(channel, "group_policy", "open");
	const char *first_id = json_string(origin->saved, "formerly");
	if (!grant->group_allowed || !origin->chat)
		refuse(grant, "%s is not in channels.%s.groups or .open_groups", id, channel);
	else if (identity_listed(channel, "owners", senders))
		allow(grant, origin, ROLE_OWNER, first_id ? first_id : id);
	else if (open || !senders->count || identity_listed(channel, "allow", senders))
		allow(grant, origin, ROLE_GUEST, first_id ? first_id : id);
	else
		refuse(grant, "%s is not in channels.%s.owners or .allow", senders->items[0], channel);
}

static void decide_direct(struct grant *grant, const struct origin *origin)
{
	const char *channel = origin->channel, *id = origin->senders.items[0];
	const char *guest = identity_listed(channel, "allow", &origin->senders);
	if (policy_is(channel, "dm_policy", "disabled"))
		refuse(grant, "%s, as channels.%s.dm_policy is disabled", id, channel);
	else if (identity_listed(channel, "owners", &origin->senders))
		allow(grant, origin, ROLE_OWNER, NULL);
	else if (guest || policy_is(channel, "dm_policy", "open"))
		allow(grant, origin, ROLE_GUEST, guest ? guest : id);
	else
		refuse(grant, "%s is not in channels.%s.owners or .allow", id, channel);
}

static bool allows_non_owners(const char *channel)
{
	return json_first(setting("channels.%s.allow", channel)) ||
	       json_first(setting("channels.%s.groups", channel)) ||
	       json_first(setting("channels.%s.open_groups", channel)) ||
	       policy_is(channel, "dm_policy", "open") || policy_is(channel, "group_policy", "open");
}

/* A local script wrote the record, or a filter dropped its senderId. Its chat tells who sent it. */
static void decide_without_sender(struct grant *grant, struct origin *origin)
{
	const char *channel = origin->channel;
	const cJSON *route = json_get(origin->saved, "route");
	identity_add(&origin->senders, channel, json_get(route, "senderId"));
	identity_add(&origin->senders, channel, json_get(route, "senderAliases"));
	for (size_t i = 0; i < origin->chats.count; i++)
		strings_add(&origin->senders, origin->chats.items[i]);
	if (!origin->chat || identity_listed(channel, "owners", &origin->senders) ||
	    (!route && !allows_non_owners(channel)))
		allow(grant, origin, ROLE_OWNER, NULL);
	else
		decide_direct(grant, origin);
}

/* Cron or another shell may lack a variable that the receiver had. Nobody loses access by that. */
static void check_for_missing_settings(struct grant *grant, const struct origin *origin)
{
	const char *channel = origin->channel, *variable = NULL;
	if (grant->role == ROLE_STRANGER) {
		variable = roster_missing_variable(channel, ROSTER_LISTS " dm_policy group_policy");
	} else if (grant->role == ROLE_GUEST) {
		autojson cJSON *owners = roster_read(channel, "owners");
		if (json_has(owners, json_text(origin->record, "senderId")))
			variable = roster_missing_variable(channel, "owners");
	}
	if (variable)
		refuse(grant, "%s is not set here, as it was for the receiver", variable);
	grant->undecided = variable || (grant->role == ROLE_STRANGER && !access_owner_channel(NULL));
}

struct grant policy_decide(const cJSON *record)
{
	autoorigin struct origin origin = origin_read(record);
	bool group = json_true(record, "group") || origin.parent ||
	             json_true(origin.saved, "route.group") ||
	             identity_listed(origin.channel, "groups", &origin.chats) ||
	             identity_listed(origin.channel, "open_groups", &origin.chats);
	struct grant grant = {.group = group};
	/* A channel with no manifest is the owner's own script, which has let the sender in. */
	if (!manifest_find(CHANNEL_MANIFESTS, origin.channel))
		allow(&grant, &origin, group ? ROLE_GUEST : ROLE_OWNER,
		      group ? json_text(record, "chatId") : NULL);
	else if (group)
		decide_group(&grant, &origin);
	else if (origin.senders.count)
		decide_direct(&grant, &origin);
	else
		decide_without_sender(&grant, &origin);
	check_for_missing_settings(&grant, &origin);
	return grant;
}

/* Saves what decide_without_sender needs, unless the chat's id is itself an owner's id. */
static void save_route(const struct grant *grant, const cJSON *record)
{
	autoorigin struct origin origin = origin_read(record);
	const char *sender = json_string(record, "senderId");
	bool evident =
	    grant->role == ROLE_OWNER && text_equal(sender, origin.chat) && origin.senders.count == 1;
	autojson cJSON *route = NULL;
	if (grant->group)
		route = json_make("{group: true, parentId: %s}", origin.parent);
	else if (sender && !evident)
		route = json_make("{senderId: %s, senderAliases: %p}", sender,
		                  json_copy(json_get(record, "senderAliases")));
	if (route && !cJSON_Compare(route, json_get(origin.saved, "route"), true) &&
	    !chat_set(origin.channel, origin.chat, "route", route))
		log_warn("cannot note whose chat %s is: %s", origin.chat, strerror(errno));
}

void policy_record(const struct grant *grant, const cJSON *record)
{
	/* Strangers must not be able to push everything else out of the log. */
	static struct limit lines = {.each = 5, .in_all = 100, .window = 10 * MINUTE};
	const char *channel = record_channel(record);
	if (grant->role != ROLE_STRANGER) {
		if (json_string(record, "chatId") &&
		    (grant->group || manifest_find(CHANNEL_MANIFESTS, channel)))
			save_route(grant, record);
		return;
	}
	enum limit_state state = limit_count(&lines, grant->refusal);
	if (state != LIMIT_PAST)
		log_in(channel, LOG_INFO, "%s: refused: %s%s", record_id(record), grant->refusal,
		       state == LIMIT_REACHED ? "; more like it go unlogged for up to 10 min" : "");
}
