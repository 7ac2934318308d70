#include "message.h"

#include "access/policy.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "channel/content.h"
#include "channels/slack/api.h"
#include "markup.h"
#include "store/record/chat_command.h"
#include "store/settings/settings.h"

#define NEAR_LIMIT 3500 /* Slack's apps split a text at a line's end before 4,000 characters */

/* tests/incoming/slack.mjs says what becomes of every field of a message. */
#define NOT_SHOWN                                                                                  \
	"id *_id type style color *icon *icon_url iconUrl mrkdwn_in emoji verbatim short *_width "     \
	"*_height *_bytes"

unsigned long long slack_position(const char *ts)
{
	char *end = NULL;
	unsigned long long seconds = ts ? strtoull(ts, &end, 10) : 0;
	bool valid = seconds && seconds <= UINT32_MAX && *end == '.';
	return valid ? seconds * 1000000 + strtoull(end + 1, NULL, 10) % 1000000 : 0;
}

char *slack_ts(unsigned long long position)
{
	return format("%llu.%06llu", position / 1000000, position % 1000000);
}

static long long time_of(const char *ts)
{
	return (long long)(slack_position(ts) / 1000);
}

bool slack_is_direct(const char *chat)
{
	return *chat == 'D';
}

bool slack_is_from_person(const cJSON *message)
{
	const char *subtype = json_string(message, "subtype");
	return (!subtype || text_in(subtype, "file_share me_message thread_broadcast")) &&
	       !json_string(message, "bot_id") && *json_text(message, "user") &&
	       slack_position(json_string(message, "ts"));
}

const char *slack_thread_of(const cJSON *message)
{
	const char *thread = json_string(message, "thread_ts");
	return json_is(message, "ts", thread) ? NULL : thread;
}

bool slack_is_command(const cJSON *record)
{
	struct chat_command command;
	return chat_command_read(record, &command) && !command.ambiguous;
}

static cJSON *route_of(const char *chat, const char *user)
{
	return json_make("{channel: %s, chatId: %s, senderId: %s, group: %p}", SLACK, chat, user,
	                 slack_is_direct(chat) ? NULL : cJSON_CreateTrue());
}

bool slack_is_allowed(const char *chat, const char *user)
{
	autojson cJSON *route = route_of(chat, user);
	settings_refresh();
	return policy_decide(route).role != ROLE_STRANGER;
}

static cJSON *record_of(const char *chat, const char *user, const char *unique, long long time)
{
	cJSON *record = route_of(chat, user);
	autofree char *id = format("sl-%s-%s", chat, unique);
	json_set_string(record, "id", id);
	json_set_string(record, "sender", slack_name(user));
	json_set_number(record, "timestamp", (double)time);
	json_set(record, "progress", cJSON_CreateTrue());
	return record;
}

static void add_rich_text(struct buf *text, const cJSON *element)
{
	const char *words = json_string(element, "text"), *url = json_string(element, "url");
	if (words || url)
		buf_printf(text, words && url ? "%s (%s)" : "%s", words ? words : url, url);
	else if (json_is(element, "type", "user"))
		buf_printf(text, "@%s", json_text(element, "user_id"));
	json_each (inner, json_get(element, "elements"))
		add_rich_text(text, inner);
	if (text_starts(json_text(element, "type"), "rich_text_"))
		buf_puts(text, "\n");
}

/* A person's `text` has all that their rich text has. A bot's, such as ours, may be a summary. */
static void add_words(struct content *content, const cJSON *message, const char *removed)
{
	autobuf struct buf rich = {0};
	json_each (block, json_get(message, "blocks"))
		if (json_string(message, "bot_id") && json_is(block, "type", "rich_text"))
			add_rich_text(&rich, block);
	autofree char *text =
	    rich.length ? text_trim(buf_take(&rich)) : slack_text(json_text(message, "text"), removed);
	if (*text)
		buf_paragraph(&content->words, text);
}

static void add_file(struct content *content, const cJSON *file)
{
	if (json_true(file, "is_external")) {
		autojson cJSON *link = json_make("{title: %s, url: %s}", json_text(file, "title"),
		                                 json_text(file, "url_private"));
		content_add_details(content, "linked file", link, "");
		return;
	}
	const char *name = json_string(file, "name"), *title = json_text(file, "title");
	content_add_file(content, json_make("{id: %s}", json_text(file, "id")), name,
	                 json_integer(file, "size"), json_is(file, "subtype", "slack_audio"));
	if (name && !text_starts(name, title)) /* else Slack made the title from the name */
		content_add_details(content, "file's title", json_get(file, "title"), "");
	content_add_details(content, "alt text", json_get(file, "alt_txt"), "");
}

/* A forward, or a link to a message. */
static bool is_shared(const cJSON *attachment)
{
	return json_true(attachment, "is_share") || json_true(attachment, "is_msg_unfurl");
}

static bool previews_link(const cJSON *attachment)
{
	return json_get(attachment, "original_url") || json_true(attachment, "is_app_unfurl");
}

/* All but the messages that it shares. */
static void add_body(struct content *content, const cJSON *message, const char *removed)
{
	add_words(content, message, removed);
	json_each (file, json_get(message, "files"))
		add_file(content, file);
	json_each (block, json_get(message, "blocks"))
		if (!json_is(block, "type", "rich_text"))
			content_add_details(content, json_text(block, "type"), block, NOT_SHOWN);
	json_each (attachment, json_get(message, "attachments"))
		if (!is_shared(attachment) && !previews_link(attachment))
			content_add_details(content, "attachment", attachment, NOT_SHOWN);
}

/* Adds the messages that it shares. Returns the first one's author, unless it has named them. */
static const char *add_shared(struct content *content, const cJSON *message)
{
	const char *first_author = NULL;
	json_each (shared, json_get(message, "attachments")) {
		if (!is_shared(shared))
			continue;
		autofree char *heading = format("[Shared from %s:]", json_text(shared, "author_name"));
		if (content->words.length || content->has_files)
			buf_paragraph(&content->words, heading);
		else
			first_author = json_string(shared, "author_name");
		add_body(content, shared, NULL);
		add_shared(content, shared);
	}
	return first_author;
}

static const char *author_of(const cJSON *message)
{
	const char *name = slack_name(json_text(message, "user"));
	return name ? name : json_string(message, "username");
}

static void add_earlier(struct content *content, const cJSON *message, bool named)
{
	autofree char *heading =
	    format("[Reply from %s:]", author_of(message) ? author_of(message) : "someone");
	if (named)
		buf_paragraph(&content->words, heading);
	add_body(content, message, NULL);
	add_shared(content, message);
}

/* The quote is what came earlier in its thread, and then any messages that `commented` shares. */
static void read_quote(cJSON *record, const cJSON *earlier, const cJSON *commented)
{
	const cJSON *root = json_get(earlier, "root"), *replies = json_get(earlier, "replies");
	const cJSON *first = root ? root : json_first(replies);
	struct content content = {.record = record, .quoted = true, .id = json_string(root, "ts")};
	if (cJSON_IsNull(root))
		content_omit(&content, "I cannot read the first message of this thread.");
	add_earlier(&content, root, false);
	long long skipped = json_integer(earlier, "skipped");
	autofree char *gap = format("[%lld replies are left out here.]", skipped);
	if (skipped)
		buf_paragraph(&content.words, gap);
	json_each (reply, replies)
		add_earlier(&content, reply, reply != first);
	const char *author = add_shared(&content, commented);
	content_finish(&content, author ? author : author_of(first));
}

/* In a thread of ours, all is for us that does not begin with someone else's name. */
static bool is_addressed(const cJSON *message, struct surroundings around)
{
	const char *text = json_text(message, "text");
	bool ours = around.in_our_thread || json_is(message, "parent_user_id", around.bot);
	return slack_mentions(text, around.bot) || (ours && !text_starts(text, "<@"));
}

cJSON *slack_message_record(const cJSON *message, struct surroundings around)
{
	if (!slack_is_from_person(message))
		return NULL;
	const char *ts = json_text(message, "ts"), *text = json_text(message, "text");
	cJSON *record = record_of(around.chat, json_text(message, "user"), ts, time_of(ts));
	json_set_string(record, "messageId", ts);
	bool group = !slack_is_direct(around.chat);
	if (is_addressed(message, around))
		content_set_addressed(record);
	if (utf16_length(text, strlen(text)) >= NEAR_LIMIT)
		json_set(record, "unfinished", cJSON_CreateTrue());

	struct content content = {.record = record};
	add_body(&content, message, around.bot);
	/* In a channel, the answer opens a thread. A command is for the whole channel. */
	bool opens_thread = group && !slack_thread_of(message) && !content_is_command(&content);
	json_set_string(record, "threadId", opens_thread ? ts : slack_thread_of(message));
	bool has_own = content.words.length || content.has_files;
	const char *author = has_own ? NULL : add_shared(&content, message);
	bool any = content_finish(&content, author);
	if (any && !has_own)
		json_set(record, "forwarded", cJSON_CreateTrue());
	else if (!any && slack_mentions(text, around.bot))
		json_set_string(record, "message", CONTENT_ONLY_MENTION);
	else if (!any)
		content_set_notice(record, CONTENT_UNREADABLE);
	/* A command such as /retry would take other people's replies for what it is about. */
	bool quotes = json_get(around.earlier, "root") || !slack_is_command(record);
	read_quote(record, quotes ? around.earlier : NULL, has_own ? message : NULL);
	return record;
}

/* "/claw status" stands for "/status". */
static cJSON *command_record(const cJSON *command)
{
	cJSON *record = record_of(json_text(command, "channel_id"), json_text(command, "user_id"),
	                          json_text(command, "trigger_id"), clock_now());
	autofree char *words = slack_text(json_text(command, "text"), NULL);
	autofree char *line =
	    format("%s%s", *words == '/' || *words == '!' ? "" : "/", *words ? words : "help");
	json_set_string(record, "message", line);
	return record;
}

static cJSON *press_record(const cJSON *press)
{
	const char *data = json_string(json_first(json_get(press, "actions")), "value");
	if (!data)
		return NULL;
	cJSON *record = record_of(json_text(press, "channel.id"), json_text(press, "user.id"),
	                          json_text(press, "trigger_id"), clock_now());
	json_set_string(record, "threadId", slack_thread_of(json_get(press, "message")));
	json_set_string(record, "messageId", json_string(press, "message.ts"));
	json_set_string(record, "kind", "button");
	json_set_string(record, "message", data);
	return record;
}

cJSON *slack_interaction_record(const cJSON *payload)
{
	cJSON *record = json_is(payload, "type", "block_actions") ? press_record(payload)
	                : json_string(payload, "command")         ? command_record(payload)
	                                                          : NULL;
	if (!*json_text(record, "senderId") || !*json_text(record, "chatId")) {
		cJSON_Delete(record);
		return NULL;
	}
	content_set_addressed(record);
	return record;
}
