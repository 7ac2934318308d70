#include "channels/telegram/content.h"

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "channels/telegram/text.h"
#include "store/record/chat_command.h"
#include "store/record/command_lookup.h"

#define TEXT_LIMIT 4096
#define NEAR_LIMIT 3500 /* some apps cut at the last break before the limit */

/* tests/incoming/telegram.mjs says what becomes of every field of a message. */
#define MEDIA "photo document audio voice video video_note sticker"
#define DETAILED                                                                                   \
	"audio sticker contact dice game poll checklist paid_media invoice giveaway giveaway_winners " \
	"reply_markup via_bot reply_to_checklist_task_id reply_to_poll_option_id"
#define NOT_SHOWN                                                                                  \
	"file_* *entities width height thumbnail mime_type duration is_bot is_animated is_video "      \
	"custom_emoji_id mask_position callback_data start_parameter"
#define SERVICE                                                                                    \
	"pinned_message chat_background_set connected_website gift unique_gift gift_upgrade_sent "     \
	"checklist_tasks_done chat_owner_left new_chat_members left_chat_member new_chat_title "       \
	"new_chat_photo delete_chat_photo migrate_to_chat_id migrate_from_chat_id successful_payment " \
	"refunded_payment passport_data web_app_data suggested_post_paid "                             \
	"general_forum_topic_hidden general_forum_topic_unhidden"
#define STORY_UNREADABLE "Telegram does not show stories to bots."

static const cJSON *largest(const cJSON *sizes)
{
	const cJSON *best = json_first(sizes);
	json_each (size, sizes)
		if (json_number(size, "width") >= json_number(best, "width"))
			best = size;
	return best;
}

/* Finds the files within a member of a message, at any depth: a poll or a rich message has some. */
static void add_files(struct content *content, const cJSON *value)
{
	bool photo = cJSON_IsArray(value) && json_string(json_first(value), "file_id");
	bool moving = json_true(value, "is_animated") || json_true(value, "is_video"); /* a sticker */
	const cJSON *file = photo ? largest(value) : moving ? json_get(value, "thumbnail") : value;
	if (json_string(file, "file_id"))
		content_add_file(content, json_make("{id: %s}", json_text(file, "file_id")),
		                 photo ? "photo.jpg" : json_string(file, "file_name"),
		                 json_integer(file, "file_size"),
		                 value->string && text_in(value->string, "voice voice_note"));
	else
		json_each (member, value)
			add_files(content, member);
}

static void add_link_preview(struct content *content, const cJSON *message)
{
	const char *url = json_string(message, "link_preview_options.url");
	if (url && !strstr(buf_text(&content->words), url))
		content_add_details(content, "link", json_get(message, "link_preview_options.url"), "");
}

/* Reads all but the text. */
static void add_members(struct content *content, const cJSON *message)
{
	telegram_add_rich_text(content, json_get(message, "rich_message.blocks"));
	json_each (member, message)
		if (member->string && text_in(member->string, MEDIA " " DETAILED " rich_message"))
			add_files(content, member);
	/* These repeat a document and a photo, except in a quote from another chat. */
	if (!content->has_files) {
		add_files(content, json_get(message, "animation"));
		add_files(content, json_get(message, "live_photo.photo"));
	}
	json_each (member, message)
		if (member->string && text_in(member->string, DETAILED))
			content_add_details(content, member->string, member, NOT_SHOWN);
	const cJSON *venue = json_get(message, "venue");
	const cJSON *point = json_get(json_get(venue, "location") ? venue : message, "location");
	if (point)
		content_add_place(content, point, json_text(venue, "title"), json_text(venue, "address"));
	add_link_preview(content, message);
	if (json_get(message, "story") && content->quoted)
		content_omit(content, STORY_UNREADABLE);
}

/* Who wrote a forward or a quote, from its origin or its message. Caller frees; may be NULL. */
static char *author_of(const cJSON *source)
{
	static const char *const titles[] = {"sender_user_name", "sender_chat.title", "chat.title"};
	const cJSON *user = json_get(source, json_get(source, "from") ? "from" : "sender_user");
	const char *name = json_string(user, "first_name"), *more = json_string(user, "last_name");
	if (name && !json_get(source, "sender_chat")) /* with that, `from` is a stand-in */
		return format("%s%s%s", name, more ? " " : "", more ? more : "");
	name = NULL;
	for (size_t i = 0; i < COUNT(titles) && !name; i++)
		name = json_string(source, titles[i]);
	more = json_string(source, "author_signature");
	return name && more ? format("%s (%s)", name, more) : xstrdup(name);
}

static void read_quote(cJSON *record, const cJSON *message, const cJSON *bot)
{
	const cJSON *earlier = json_get(message, "reply_to_message");
	if (json_get(earlier, "forum_topic_created")) /* each message in a topic replies to that */
		earlier = NULL;
	if (earlier && json_integer(earlier, "from.id") == json_integer(bot, "id"))
		content_set_addressed(record);
	autofree char *id = json_id(json_get(earlier, "message_id"));
	const cJSON *origin = json_get(earlier, "forward_origin");
	if (!earlier) {
		earlier = json_get(message, "external_reply");
		origin = json_get(earlier, "origin");
	}

	struct content content = {.record = record, .quoted = true, .id = id};
	const cJSON *chosen = json_get(message, "quote");
	telegram_add_text(&content, chosen ? chosen : earlier, bot);
	add_members(&content, earlier);
	if (json_get(message, "reply_to_story"))
		content_omit(&content, STORY_UNREADABLE);
	autofree char *author = author_of(origin ? origin : earlier);
	content_finish(&content, author);
}

/* Whether a rich message, a checklist or the like names the bot. */
static bool members_name_bot(const cJSON *message, const cJSON *bot)
{
	json_each (member, message)
		if (member->string && text_in(member->string, "rich_message poll checklist") &&
		    telegram_names_bot(member, bot))
			return true;
	return false;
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
		if (member->string && (text_ends(member->string, "ed") || text_in(member->string, SERVICE)))
			return true;
	return false;
}

bool telegram_add_content(cJSON *record, const cJSON *message, const cJSON *bot)
{
	const cJSON *origin = json_get(message, "forward_origin");
	struct content content = {.record = record};
	if (origin)
		json_set(record, "forwarded", cJSON_CreateTrue());
	if (!telegram_add_text(&content, message, bot))
		return false;
	add_members(&content, message);
	autofree char *author = author_of(origin);
	bool readable = content_finish(&content, author);
	if (!readable && is_service(message))
		return false;
	read_quote(record, message, bot);
	if (!readable) {
		content_set_notice(record,
		                   json_get(message, "story") ? STORY_UNREADABLE : CONTENT_UNREADABLE);
		return !json_true(record, "group") || json_true(record, "addressed");
	}

	json_set_string(record, "album", json_string(message, "media_group_id"));
	const char *text = json_text(message, "text");
	if (json_true(record, "group") && !origin &&
	    (is_own_command(text) || members_name_bot(message, bot)))
		content_set_addressed(record);
	size_t units = utf16_length(text, strlen(text));
	if (units >= NEAR_LIMIT)
		json_set(record, "unfinished", cJSON_CreateTrue());
	if (units >= TEXT_LIMIT)
		json_set(record, "seamless", cJSON_CreateTrue());
	return true;
}
