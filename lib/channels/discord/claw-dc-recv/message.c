#include "message.h"

#include "base/text/text.h"
#include "channel/content.h"
#include "channel/recent.h"
#include "channels/discord/api.h"
#include "markup.h"

#define ORDINARY 0
#define REPLY 19
#define FORWARD 1
#define VOICE_NOTE 8192
#define SLASH_COMMAND 2
#define BUTTON_PRESS 3

/* tests/incoming/discord.mjs says what becomes of every field of a message. */
#define DETAILED "sticker_items poll components activity shared_client_theme"
#define NOT_SHOWN                                                                                  \
	"*_id *_type *icon_url proxy_url width height *color flags style inline placeholder_version "  \
	"content_scan_metadata loading_state me_voted"

static bool names_us(const cJSON *message, struct self self)
{
	return discord_mentioned(message, self.id) ||
	       json_has(json_get(message, "mention_roles"), self.role) ||
	       json_is(message, "referenced_message.author.id", self.id);
}

static bool is_forward(const cJSON *message)
{
	return json_integer(message, "message_reference.type") == FORWARD ||
	       discord_message_body(message) != message;
}

/* A message that we took, and that Discord hides since an edit removed our name. */
static bool is_withdrawn(const cJSON *message, struct self self)
{
	autofree char *id = format("dc-%s", json_text(message, "id"));
	return json_string(message, "edited_timestamp") && !*json_text(message, "content") &&
	       !discord_mentioned(message, self.id) && recent_find(id);
}

bool discord_is_for_us(const cJSON *message, bool in_server, struct self self)
{
	long long type = json_integer(message, "type");
	if ((type != ORDINARY && type != REPLY) || json_true(message, "author.bot") ||
	    json_string(message, "webhook_id") || !snowflake(json_string(message, "author.id")) ||
	    !snowflake(json_string(message, "channel_id")))
		return false;
	/* A forward names nobody, but the comment that goes with it may. */
	return !in_server || names_us(message, self) || is_forward(message) ||
	       is_withdrawn(message, self);
}

/* Discord strips a file's name to ASCII, and keeps the rest as its title. Caller frees. */
static char *file_name(const cJSON *file)
{
	const char *name = json_text(file, "filename"), *title = json_string(file, "title");
	const char *extension = strrchr(name, '.');
	return title ? format("%s%s", title, extension && !text_ends(title, extension) ? extension : "")
	             : xstrdup(name);
}

static void add_body(struct content *content, const cJSON *body, struct self removed)
{
	autofree char *text = discord_text(body, removed);
	buf_puts(&content->words, text);
	json_each (file, json_get(body, "attachments")) {
		autofree char *name = file_name(file);
		content_add_file(content, json_make("{url: %s}", json_text(file, "url")), name,
		                 json_integer(file, "size"), json_integer(body, "flags") & VOICE_NOTE);
		content_add_details(content, "alt text", json_get(file, "description"), "");
	}
	json_each (embed, json_get(body, "embeds"))
		if (!json_string(embed, "url") ||
		    !strstr(text, json_text(embed, "url"))) /* else it only previews a link */
			content_add_details(content, "embed", embed, NOT_SHOWN);
	json_each (member, body)
		if (member->string && text_in(member->string, DETAILED))
			content_add_details(content, member->string, member, NOT_SHOWN);
}

static void read_quote(cJSON *record, const cJSON *quoted, bool in_server)
{
	if (!cJSON_IsObject(quoted))
		return;
	struct content content = {.record = record, .quoted = true, .id = json_string(quoted, "id")};
	const cJSON *body = discord_message_body(quoted);
	add_body(&content, body, (struct self){0});
	if (in_server && !content.words.length && !content.has_files)
		content_omit(&content, "Discord hides the message that you replied to from me. Copy it "
		                       "into your own, or forward it to me in a direct message.");
	content_finish(&content, body == quoted ? discord_user_name(json_get(quoted, "author")) : NULL);
}

static cJSON *record_of(const cJSON *event, const cJSON *user, bool in_server, const char *text)
{
	autofree char *id = format("dc-%s", json_text(event, "id"));
	cJSON *record = json_make("{id: %s, channel: %s, chatId: %s, sender: %s, senderId: %s,"
	                          " timestamp: %lld, progress: true, message: %s}",
	                          id, DISCORD, json_text(event, "channel_id"), discord_user_name(user),
	                          json_text(user, "id"), snowflake_time(json_text(event, "id")), text);
	if (in_server)
		json_set(record, "group", cJSON_CreateTrue());
	content_set_addressed(record);
	return record;
}

static void explain_blank(cJSON *record, const cJSON *message, bool hidden)
{
	if (!hidden && *json_text(message, "content")) {
		json_set_string(record, "message", CONTENT_ONLY_MENTION);
		return;
	}
	content_set_notice(
	    record, hidden ? "Discord hides that message from me. Mention me, not my role of the "
	                     "same name, or reply with the ping on."
	                   : CONTENT_UNREADABLE);
}

const cJSON *discord_message_body(const cJSON *message)
{
	const cJSON *forward = json_get(json_first(json_get(message, "message_snapshots")), "message");
	return forward ? forward : message;
}

cJSON *discord_message_record(const cJSON *message, bool in_server, struct self self)
{
	if (!discord_is_for_us(message, in_server, self))
		return NULL;
	cJSON *record = record_of(message, json_get(message, "author"), in_server, "");
	json_set_string(record, "messageId", json_text(message, "id"));
	bool forward = is_forward(message);
	if (forward) {
		json_set(record, "forwarded", cJSON_CreateTrue());
		json_set(record, "addressed", NULL);
	}
	struct content content = {.record = record};
	add_body(&content, discord_message_body(message), forward ? (struct self){0} : self);
	if (forward && in_server && !content.words.length && !content.has_files)
		content_omit(&content,
		             "Discord hides forwards in a server from me. Forward it in a direct message.");
	if (in_server && is_withdrawn(message, self))
		buf_puts(&content.words,
		         "[The sender withdrew this message, by an edit that no longer mentions you.]");
	if (!content_finish(&content, NULL)) /* Discord does not say who wrote a forward */
		explain_blank(record, message,
		              in_server && !*json_text(message, "content") &&
		                  !discord_mentioned(message, self.id));
	read_quote(record, json_get(message, "referenced_message"), in_server);
	return record;
}

const char *discord_thread_parent(const cJSON *channel)
{
	long long type = json_integer(channel, "type"); /* any other channel's parent is a category */
	return type >= 10 && type <= 12 ? json_string(channel, "parent_id") : NULL;
}

cJSON *discord_interaction_record(const cJSON *interaction)
{
	long long type = json_integer(interaction, "type");
	const cJSON *member = json_get(interaction, "member");
	const cJSON *user = json_get(member ? member : interaction, "user");
	const char *words = json_text(json_first(json_get(interaction, "data.options")), "value");
	if ((type != SLASH_COMMAND && type != BUTTON_PRESS) || !snowflake(json_string(user, "id")))
		return NULL;
	autofree char *line =
	    type == BUTTON_PRESS
	        ? xstrdup(json_text(interaction, "data.custom_id"))
	        : format("/%s%s%s", json_text(interaction, "data.name"), *words ? " " : "", words);
	cJSON *record = record_of(interaction, user, member, line);
	json_set_string(record, "parentId", discord_thread_parent(json_get(interaction, "channel")));
	if (type == BUTTON_PRESS)
		json_set_string(record, "kind", "button");
	return record;
}
