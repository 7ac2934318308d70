#include "message.h"

#include "base/text/text.h"
#include "channel/content.h"
#include "channels/discord/api.h"

#define ORDINARY 0
#define REPLY 19
#define VOICE_NOTE 8192
#define SLASH_COMMAND 2
#define BUTTON_PRESS 3

static const char *name_of(const cJSON *user)
{
	const char *name = json_string(user, "global_name");
	return name ? name : json_string(user, "username");
}

static const cJSON *mentioned(const cJSON *message, const char *id)
{
	json_each (user, json_get(message, "mentions"))
		if (json_is(user, "id", id))
			return user;
	return NULL;
}

bool discord_is_for_us(const cJSON *message, bool in_server, struct self self)
{
	long long type = json_integer(message, "type");
	if ((type != ORDINARY && type != REPLY) || json_true(message, "author.bot") ||
	    json_string(message, "webhook_id") || !snowflake(json_string(message, "author.id")) ||
	    !snowflake(json_string(message, "channel_id")))
		return false;
	return !in_server || mentioned(message, self.id) ||
	       json_has(json_get(message, "mention_roles"), self.role) ||
	       json_is(message, "referenced_message.author.id", self.id);
}

/* Removes mentions of the bot, and replaces other people's with their names. Caller frees. */
static char *content_of(const cJSON *message, struct self self)
{
	autobuf struct buf text = {0};
	const char *rest = json_text(message, "content");
	for (const char *mark; (mark = strstr(rest, "<@"));) {
		const char *digits = mark + 2 + (mark[2] == '!' || mark[2] == '&');
		autofree char *id = xstrndup(digits, strspn(digits, "0123456789"));
		const char *end = digits + strlen(id), *name = name_of(mentioned(message, id));
		bool ours = text_equal(id, self.id) || text_equal(id, self.role);
		if (*end != '>' || !(ours || name)) {
			buf_add(&text, rest, (size_t)(end - rest));
			rest = end;
			continue;
		}
		buf_add(&text, rest, (size_t)(mark - rest));
		if (!ours)
			buf_printf(&text, "@%s", name);
		rest = end + 1 + (ours && end[1] == ' ');
	}
	buf_puts(&text, rest);
	return text_trim(xstrdup(buf_text(&text)));
}

static void add_extras(struct buf *text, const cJSON *message, bool forwarded)
{
	json_each (sticker, json_get(message, "sticker_items"))
		buf_printf(text, "%s[sticker: %s]", text->length ? "\n" : "", json_text(sticker, "name"));
	/* A person's embeds only preview links, but those of a forwarded bot are its content. */
	json_each (embed, forwarded ? json_get(message, "embeds") : NULL)
		buf_printf(text, "%s[%s: %s]", text->length ? "\n" : "", json_text(embed, "title"),
		           json_text(embed, "description"));
}

static cJSON *record_of(const cJSON *event, const cJSON *user, bool in_server, const char *text)
{
	autofree char *id = format("dc-%s", json_text(event, "id"));
	cJSON *record = json_make("{id: %s, channel: %s, chatId: %s, sender: %s, senderId: %s,"
	                          " timestamp: %lld, progress: true, message: %s}",
	                          id, DISCORD, json_text(event, "channel_id"), name_of(user),
	                          json_text(user, "id"), snowflake_time(json_text(event, "id")), text);
	if (in_server) {
		json_set(record, "group", cJSON_CreateTrue());
		json_set(record, "addressed", cJSON_CreateTrue());
	}
	return record;
}

static void explain_blank(cJSON *record, const cJSON *message, bool hidden)
{
	if (!hidden && *json_text(message, "content")) {
		json_set_string(record, "message", "[a mention, with no text]");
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
	const cJSON *body = discord_message_body(message);
	bool forward = body != message;
	autofree char *content = content_of(body, self);
	autobuf struct buf text = {0};
	buf_puts(&text, content);
	add_extras(&text, body, forward);

	cJSON *record = record_of(message, json_get(message, "author"), in_server, buf_text(&text));
	json_set_string(record, "messageId", json_text(message, "id"));
	if (forward)
		json_set(record, "forwarded", cJSON_CreateTrue());
	json_each (file, json_get(body, "attachments"))
		content_add_file(record, json_make("{url: %s}", json_text(file, "url")),
		                 json_string(file, "filename"), json_integer(file, "size"),
		                 json_integer(body, "flags") & VOICE_NOTE);
	if (!text.length && !json_get(record, "fetch"))
		explain_blank(record, message,
		              in_server && !*json_text(message, "content") && !mentioned(message, self.id));

	const cJSON *quoted = json_get(message, "referenced_message");
	autofree char *said = content_of(quoted, self);
	const char *file = json_string(json_first(json_get(quoted, "attachments")), "filename");
	autofree char *quote = text_trim(file ? format("[file %s] %s", file, said) : xstrdup(said));
	content_set_quote(record, quote, name_of(json_get(quoted, "author")));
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
