#include "channels/telegram/content.h"

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "channel/content.h"
#include "store/record/chat_command.h"
#include "store/record/command_lookup.h"

#include <strings.h>

#define TEXT_LIMIT 4096
#define NEAR_LIMIT 3500 /* some apps cut at the last break before the limit */

#define MEDIA "photo document audio voice video video_note"
#define UNREADABLE                                                                                 \
	"sticker poll dice game story checklist rich_message paid_media invoice giveaway live_photo"
#define SERVICE                                                                                    \
	"pinned_message chat_background_set connected_website gift unique_gift checklist_tasks_done"

/* The name of the first member of `message` that is among `kinds`, or NULL. */
static const char *kind_among(const cJSON *message, const char *kinds)
{
	json_each (member, message)
		if (member->string && text_in(member->string, kinds))
			return member->string;
	return NULL;
}

static const char *text_of(const cJSON *message)
{
	return json_text(message, json_get(message, "text") ? "text" : "caption");
}

static bool is_bot_name(const char *name, size_t length, const cJSON *bot)
{
	const char *own = json_text(bot, "username");
	return length == strlen(own) && strncasecmp(name, own, length) == 0;
}

/*
 * Copies the text without the bot's name, and with each link's URL after its label. False if it is
 * a command for another bot.
 */
static bool read_text(struct buf *words, cJSON *record, const cJSON *message, const cJSON *bot)
{
	const char *text = text_of(message), *copied = text;
	bool not_forwarded = !json_true(record, "forwarded"), group = json_true(record, "group");
	json_each (entity,
	           json_get(message, json_get(message, "text") ? "entities" : "caption_entities")) {
		const char *start = text + utf16_prefix(text, (size_t)json_integer(entity, "offset"));
		const char *end = start + utf16_prefix(start, (size_t)json_integer(entity, "length"));
		const char *at = memchr(start, '@', (size_t)(end - start));
		if (json_is(entity, "type", "text_link") && end >= copied) {
			buf_printf(words, "%.*s [%s]", (int)(end - copied), copied, json_text(entity, "url"));
			copied = end;
		}
		if (!not_forwarded || !at || at < copied)
			continue;
		bool command = start == text && json_is(entity, "type", "bot_command");
		bool ours = is_bot_name(at + 1, (size_t)(end - at - 1), bot);
		if (command && !ours)
			return false;
		if (command || (ours && group && json_is(entity, "type", "mention"))) {
			buf_add(words, copied, (size_t)(at - copied));
			copied = end + (command ? 0 : strspn(end, at == text ? ",: \n" : " "));
			if (group)
				json_set(record, "addressed", cJSON_CreateTrue());
		}
	}
	buf_puts(words, copied);
	if (!words->length) /* a message of only the bot's name keeps it */
		buf_puts(words, text);
	return true;
}

static void add_detail(struct buf *line, const cJSON *message, const char *before, const char *path)
{
	if (json_string(message, path))
		buf_printf(line, "%s%s", before, json_text(message, path));
}

static void read_location_or_contact(struct buf *words, const cJSON *message)
{
	if (json_get(message, "location"))
		content_add_place(words, json_get(message, "location"), json_text(message, "venue.title"),
		                  json_text(message, "venue.address"));
	if (!json_get(message, "contact"))
		return;
	autobuf struct buf line = {0};
	buf_printf(&line, "[Contact: %s", json_text(message, "contact.first_name"));
	add_detail(&line, message, " ", "contact.last_name");
	add_detail(&line, message, ", ", "contact.phone_number");
	buf_puts(&line, "]");
	buf_paragraph(words, line.data);
}

static void read_quote(cJSON *record, const cJSON *message, const cJSON *bot)
{
	const cJSON *earlier = json_get(message, "reply_to_message");
	if (json_get(earlier, "forum_topic_created")) /* each message in a topic replies to that */
		earlier = NULL;
	if (earlier && json_true(record, "group") &&
	    json_integer(earlier, "from.id") == json_integer(bot, "id"))
		json_set(record, "addressed", cJSON_CreateTrue());

	autobuf struct buf text = {0};
	const char *chosen = json_string(message, "quote.text");
	const char *kind = chosen ? NULL : kind_among(earlier, MEDIA " " UNREADABLE);
	if (kind) {
		buf_printf(&text, "[%s", kind);
		add_detail(&text, json_get(earlier, kind), " ", "file_name");
		buf_puts(&text, *text_of(earlier) ? "] " : "]");
	}
	buf_puts(&text, chosen ? chosen : text_of(earlier));
	read_location_or_contact(&text, earlier);
	content_set_quote(record, buf_text(&text), json_string(earlier, "from.first_name"));
}

static const cJSON *largest(const cJSON *sizes)
{
	const cJSON *best = json_first(sizes);
	json_each (size, sizes)
		if (json_number(size, "width") >= json_number(best, "width"))
			best = size;
	return best;
}

static void read_media(cJSON *record, const cJSON *message)
{
	const char *kind = kind_among(message, MEDIA);
	if (!kind)
		return;
	bool photo = text_equal(kind, "photo");
	const cJSON *media = photo ? largest(json_get(message, kind)) : json_get(message, kind);
	content_add_file(record, json_make("{id: %s}", json_text(media, "file_id")),
	                 photo ? "photo.jpg" : json_string(media, "file_name"),
	                 json_integer(media, "file_size"), text_equal(kind, "voice"));
	json_set_string(record, "album", json_string(message, "media_group_id"));
}

/* Other bots in the group hear a bare command too, so only one that claw knows is for claw. */
static bool is_own_command(const char *text)
{
	struct chat_command command;
	if (!chat_command_parse(text, &command) || !command.slash)
		return false;
	autojson cJSON *file = command_find(command.name);
	return file;
}

/* Most service messages have a field that ends in "ed", such as forum_topic_closed. */
static bool is_service(const cJSON *message)
{
	json_each (member, message)
		if (member->string && text_ends(member->string, "ed"))
			return true;
	return kind_among(message, SERVICE);
}

/* Says that the message cannot be read; in a group, only if it was addressed to the bot. */
static bool set_unreadable_notice(cJSON *record, const cJSON *message)
{
	if (is_service(message) || (json_true(record, "group") && !json_true(record, "addressed")))
		return false;
	content_set_notice(record, CONTENT_UNREADABLE);
	return true;
}

bool telegram_add_content(cJSON *record, const cJSON *message, const cJSON *bot)
{
	autobuf struct buf words = {0};
	if (json_get(message, "forward_origin"))
		json_set(record, "forwarded", cJSON_CreateTrue());
	if (!read_text(&words, record, message, bot))
		return false;
	read_location_or_contact(&words, message);
	read_quote(record, message, bot);
	read_media(record, message);
	if (!words.length && !json_get(record, "fetch"))
		return set_unreadable_notice(record, message);

	json_set_string(record, "message", buf_text(&words));
	const char *text = json_text(message, "text");
	if (json_true(record, "group") && !json_true(record, "forwarded") && is_own_command(text))
		json_set(record, "addressed", cJSON_CreateTrue());
	size_t units = utf16_length(text, strlen(text));
	if (units >= NEAR_LIMIT)
		json_set(record, "unfinished", cJSON_CreateTrue());
	if (units >= TEXT_LIMIT)
		json_set(record, "seamless", cJSON_CreateTrue());
	return true;
}
