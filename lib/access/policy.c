#include "access/policy.h"

#include "access/chat.h"
#include "access/identity.h"
#include "access/limit.h"
#include "access/roster.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/settings.h"

#include <stdio.h>

struct hearing {
	const cJSON *record;
	const char *channel, *chat, *parent;
	cJSON *known;
	struct strings senders, chats; /* each with its aliases */
	struct ruling ruling;
};

bool judge_policy_is(const char *channel, const char *policy, const char *value)
{
	return text_equal(setting_text("channels.%s.%s", channel, policy), value);
}

static const char *binding(const cJSON *known, const char *topic)
{
	const cJSON *bound = json_get(known, "bound");
	const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(bound, topic));
	return name ? name : json_string(bound, WHOLE_CHAT);
}

/* `id` names the guest or the group. It is NULL where only an owner can write. */
static void grant(struct hearing *hearing, enum role role, const char *id)
{
	autojson cJSON *parent = chat_read(hearing->channel, hearing->parent);
	const char *bound = binding(hearing->known, json_string(hearing->record, "threadId"));
	if (!bound)
		bound = binding(parent, NULL);
	/* Checked for each message, as the chat may have been an owner's when it was bound. */
	if (bound && (!text_is_name(bound) || (id && !chat_may_share(bound))))
		bound = NULL;
	autofree char *own = id ? chat_own_workspace(hearing->channel, id, hearing->ruling.group)
	                        : xstrdup(WORKSPACE_MAIN);
	struct grant *granted = &hearing->ruling.grant;
	granted->role = role;
	snprintf(granted->workspace, sizeof granted->workspace, "%s", bound ? bound : own);
}

static void refuse(struct hearing *hearing, const char *id, const char *list, const char *other)
{
	hearing->ruling.refusal =
	    format("%s is not in channels.%s.%s or .%s", id, hearing->channel, list, other);
}

static bool is_disabled(struct hearing *hearing, const char *policy, const char *id)
{
	if (judge_policy_is(hearing->channel, policy, "disabled"))
		hearing->ruling.refusal =
		    format("%s, as channels.%s.%s is disabled", id, hearing->channel, policy);
	return hearing->ruling.refusal;
}

static void judge_group(struct hearing *hearing)
{
	const char *channel = hearing->channel, *id = hearing->parent;
	const struct strings *senders = &hearing->senders;
	if (!id)
		id = hearing->chat ? hearing->chat : "a group with no id";
	if (is_disabled(hearing, "group_policy", id))
		return;
	bool open = identity_listed(channel, "open_groups", &hearing->chats);
	hearing->ruling.group_listed = open || identity_listed(channel, "groups", &hearing->chats) ||
	                               judge_policy_is(channel, "group_policy", "open");
	const char *first = json_string(hearing->known, "formerly");
	if (!hearing->ruling.group_listed || !hearing->chat)
		refuse(hearing, id, "groups", "open_groups");
	else if (identity_listed(channel, "owners", senders))
		grant(hearing, ROLE_OWNER, first ? first : id);
	else if (open || !senders->count || identity_listed(channel, "allow", senders))
		grant(hearing, ROLE_GUEST, first ? first : id);
	else
		refuse(hearing, senders->items[0], "owners", "allow");
}

static void judge_direct(struct hearing *hearing)
{
	const char *channel = hearing->channel, *id = hearing->senders.items[0];
	if (is_disabled(hearing, "dm_policy", id))
		return;
	const char *guest = identity_listed(channel, "allow", &hearing->senders);
	if (identity_listed(channel, "owners", &hearing->senders))
		grant(hearing, ROLE_OWNER, NULL);
	else if (guest || judge_policy_is(channel, "dm_policy", "open"))
		grant(hearing, ROLE_GUEST, guest ? guest : id);
	else
		refuse(hearing, id, "owners", "allow");
}

static bool takes_others(const char *channel)
{
	return json_first(setting("channels.%s.allow", channel)) ||
	       json_first(setting("channels.%s.groups", channel)) ||
	       json_first(setting("channels.%s.open_groups", channel)) ||
	       judge_policy_is(channel, "dm_policy", "open") ||
	       judge_policy_is(channel, "group_policy", "open");
}

/* It was written here, or a filter dropped the field. So the chat has to say whose it is. */
static void judge_unsigned(struct hearing *hearing)
{
	const char *channel = hearing->channel;
	const cJSON *route = json_get(hearing->known, "route");
	identity_add(&hearing->senders, channel, json_get(route, "senderId"));
	identity_add(&hearing->senders, channel, json_get(route, "senderAliases"));
	for (size_t i = 0; i < hearing->chats.count; i++)
		strings_add(&hearing->senders, hearing->chats.items[i]);
	if (!hearing->chat || identity_listed(channel, "owners", &hearing->senders) ||
	    (!route && !takes_others(channel)))
		grant(hearing, ROLE_OWNER, NULL);
	else
		judge_direct(hearing);
}

/* Cron, or another shell, may lack what the receiver had. That takes nobody's access away. */
static void check_settings(struct hearing *hearing)
{
	const char *channel = hearing->channel, *variable = NULL;
	struct ruling *ruling = &hearing->ruling;
	if (ruling->refusal) {
		variable = roster_missing_variable(channel, ROSTER_LISTS " dm_policy group_policy");
	} else if (ruling->grant.role == ROLE_GUEST) {
		autojson cJSON *owners = roster_read(channel, "owners");
		if (json_has(owners, json_text(hearing->record, "senderId")))
			variable = roster_missing_variable(channel, "owners");
	}
	if (variable)
		replace(&ruling->refusal,
		        format("%s is not set here, as it was for the receiver", variable));
	if (variable || (ruling->refusal && !access_owner_channel(NULL)))
		ruling->grant = (struct grant){.undecided = true};
}

/* What would be needed to judge this chat's records if a filter left only their chatId. */
static cJSON *news_of(const struct hearing *hearing)
{
	const char *sender = json_string(hearing->record, "senderId");
	bool evident = hearing->ruling.grant.role == ROLE_OWNER && text_equal(sender, hearing->chat) &&
	               hearing->senders.count == 1;
	autojson cJSON *route = NULL;
	if (hearing->ruling.group)
		route = json_make("{group: true, parentId: %s}", hearing->parent);
	else if (sender && !evident)
		route = json_make("{senderId: %s, senderAliases: %p}", sender,
		                  json_copy(json_get(hearing->record, "senderAliases")));
	return cJSON_Compare(route, json_get(hearing->known, "route"), true) ? NULL : json_copy(route);
}

static void gather_ids(struct hearing *hearing)
{
	const char *channel = hearing->channel;
	const cJSON *record = hearing->record, *parent = json_get(record, "parentId");
	if (!cJSON_IsString(parent))
		parent = json_get(hearing->known, "route.parentId");
	hearing->parent = cJSON_GetStringValue(parent);
	identity_add(&hearing->senders, channel, json_get(record, "senderId"));
	if (hearing->senders.count)
		identity_add(&hearing->senders, channel, json_get(record, "senderAliases"));
	identity_add(&hearing->chats, channel, json_get(record, "chatId"));
	identity_add(&hearing->chats, channel, json_get(record, "chatAliases"));
	identity_add(&hearing->chats, channel, json_get(hearing->known, "formerly"));
	identity_add(&hearing->chats, channel, parent);
}

struct ruling judge(const cJSON *record)
{
	const char *channel = record_channel(record), *chat = json_string(record, "chatId");
	struct hearing hearing = {.record = record, .channel = channel, .chat = chat};
	hearing.known = chat_read(channel, chat);
	settings_refresh();
	gather_ids(&hearing);
	bool group = hearing.ruling.group = json_true(record, "group") || hearing.parent ||
	                                    json_true(hearing.known, "route.group") ||
	                                    identity_listed(channel, "groups", &hearing.chats) ||
	                                    identity_listed(channel, "open_groups", &hearing.chats);
	if (!text_in(channel, CHAT_CHANNELS)) /* a script of the owner's has let it in */
		grant(&hearing, group ? ROLE_GUEST : ROLE_OWNER,
		      group ? json_text(record, "chatId") : NULL);
	else if (group)
		judge_group(&hearing);
	else if (hearing.senders.count)
		judge_direct(&hearing);
	else
		judge_unsigned(&hearing);
	check_settings(&hearing);

	if (chat && !hearing.ruling.refusal && (group || text_in(channel, CHAT_CHANNELS)))
		hearing.ruling.news = news_of(&hearing);
	strings_free(&hearing.senders);
	strings_free(&hearing.chats);
	cJSON_Delete(hearing.known);
	return hearing.ruling;
}

void ruling_free(struct ruling *ruling)
{
	free(ruling->refusal);
	cJSON_Delete(ruling->news);
}

void ruling_record(const struct ruling *ruling, const cJSON *record)
{
	/* Strangers must not be able to push the rest of the log out. */
	static struct limit lines = {.each = 5, .in_all = 100, .window = 10 * MINUTE};
	const char *channel = record_channel(record), *chat = json_string(record, "chatId");
	if (ruling->news && !chat_set(channel, chat, "route", ruling->news))
		log_warn("cannot note whose chat %s is: %s", chat, strerror(errno));
	enum allowance room = ruling->refusal ? limit_count(&lines, ruling->refusal) : LIMIT_PAST;
	if (room != LIMIT_PAST)
		log_in(channel, LOG_INFO, "%s: refused: %s%s", record_id(record), ruling->refusal,
		       room == LIMIT_REACHED ? "; more like it go unlogged for up to 10 min" : "");
}
