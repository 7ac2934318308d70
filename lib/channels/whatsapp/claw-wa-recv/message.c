#include "message.h"

#include "access/access.h"
#include "access/identity.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/content.h"
#include "channels/whatsapp/account.h"
#include "channels/whatsapp/bridge.h"
#include "channels/whatsapp/echo.h"

#include <time.h>

#define MAX_SECONDS 1e11 /* a larger number is in milliseconds */
#define UNREADABLE CONTENT_UNREADABLE " Nor can I open one that is to view once."

void whatsapp_download(struct download *download)
{
	autojson cJSON *body = json_make("{ref: %s}", json_text(download->file, "ref"));
	struct http_request request = {.json = body};
	bridge_address(&request, "/media");
	download_http(download, request);
}

static long long parse_iso_time(char *text)
{
	struct tm fields = {0};
	if (strlen(text) > 10)
		text[10] = 'T';
	const char *zone = strptime(text, "%Y-%m-%dT%H:%M:%S", &fields);
	if (!zone)
		return 0;
	zone += strspn(zone, ".0123456789 ");
	struct tm offset = {0};
	if (*zone == '+' || *zone == '-')
		strptime(zone + 1, strchr(zone, ':') ? "%H:%M" : "%H%M", &offset);
	long long east = offset.tm_hour * HOUR + offset.tm_min * MINUTE;
	return timegm(&fields) * SECOND + (*zone == '-' ? east : -east);
}

long long whatsapp_sent_at(const cJSON *message)
{
	autofree char *text = json_id(json_get(message, "timestamp"));
	char *rest = NULL;
	double number = text ? strtod(text, &rest) : 0;
	if (rest && *rest)
		return parse_iso_time(text);
	if (!(number > 0 && number < MAX_SECONDS * SECOND))
		return 0;
	return (long long)(number < MAX_SECONDS ? number * SECOND : number);
}

/* A person's JID and its aliases. The phone number's comes first, so that the id is stable. */
static struct strings jids_of(const cJSON *message, const char *field, const char *aliases)
{
	struct strings names = {0};
	identity_add(&names, WHATSAPP, json_get(message, field));
	if (names.count)
		identity_add(&names, WHATSAPP, json_get(message, aliases));
	for (size_t i = 1; i < names.count; i++) {
		char *name = names.items[i];
		if (text_ends(name, "@s.whatsapp.net")) {
			names.items[i] = names.items[0];
			names.items[0] = name;
		}
	}
	return names;
}

static cJSON *aliases_of(const struct strings *names)
{
	const char *const *rest = (const char *const *)names->items + 1;
	return names->count > 1 ? cJSON_CreateStringArray(rest, (int)names->count - 1) : NULL;
}

/* A record with no content yet. NULL for what the account itself said to another person. */
static cJSON *new_record(const cJSON *message)
{
	autostrings struct strings chats = jids_of(message, "chat_jid", "chat_aliases");
	autostrings struct strings senders = jids_of(message, "sender", "sender_aliases");
	bool edit = json_get(message, "edits");
	autofree char *number = json_id(json_get(message, edit ? "edits" : "id"));
	if (!chats.count || !senders.count || !number)
		return NULL;
	const char *chat = chats.items[0];
	bool group = text_ends(chat, "@g.us");
	if (!group && !strings_have(&senders, chat))
		return NULL;

	/* Senders choose their messages' ids, so one could copy another's to have it dropped. */
	autofree char *digest = text_digest("%s %s %s", chat, senders.items[0], number);
	autofree char *id = format("wa-%s", digest);
	long long sent_at = whatsapp_sent_at(message);
	cJSON *record = json_make("{id: %s, channel: %s, chatId: %s, chatAliases: %p, messageId: %s,"
	                          " sender: %s, senderId: %s, senderAliases: %p, timestamp: %lld}",
	                          id, WHATSAPP, chat, aliases_of(&chats), number,
	                          json_string(message, "sender_name"), senders.items[0],
	                          aliases_of(&senders), sent_at ? sent_at : clock_now());
	if (edit)
		json_set_number(record, "edited", json_number(record, "timestamp"));
	if (group)
		json_set(record, "group", cJSON_CreateTrue());
	if (account_is_known()) /* a basic bridge cannot show progress */
		json_set(record, "progress", cJSON_CreateTrue());
	return record;
}

/* A mention is written as @ and the JID's digits. */
static void strip_mention(struct buf *words, const char *jid)
{
	autofree char *mention = format("@%.*s", (int)strcspn(jid, ":@"), jid);
	autofree char *text = buf_take(words);
	const char *rest = NULL;
	for (const char *at = text; !rest && (at = strstr(at, mention)); at++) {
		buf_add(words, text + words->length, (size_t)(at - text) - words->length);
		if (!text_is_alnum(at[strlen(mention)]))
			rest = content_cut_mention(words, at + strlen(mention));
	}
	if (rest && (words->length || *rest)) /* a message of only the mention keeps it */
		buf_puts(words, rest);
	else
		buf_puts(words, text + words->length);
}

/* On the owner's own account, a mention of it or a reply to it is meant for the owner. */
static bool is_addressed(struct buf *words, const cJSON *message)
{
	bool addressed = echo_is_our_id(json_text(message, "quote.id")) ||
	                 (account_has(json_text(message, "quote.sender")) && !account_is_personal());
	json_each (jid, json_get(message, "mentions")) {
		if (account_has(cJSON_GetStringValue(jid)) && !account_is_personal()) {
			strip_mention(words, jid->valuestring);
			addressed = true;
		}
	}
	return addressed;
}

/* Shows each field of a vCard but its frame and its pictures. */
static void add_contact(struct buf *words, const char *vcard)
{
	autostrings struct strings lines = {0};
	autobuf struct buf shown = {0};
	bool hidden = true;
	strings_split(&lines, vcard, "\r\n");
	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i], *value = strchr(line, ':');
		if (*line == ' ' || !value) { /* the rest of a long or many-lined value */
			if (!hidden)
				buf_printf(&shown, *line == ' ' ? "%s" : " %s", line + (*line == ' '));
			continue;
		}
		autofree char *grouped = xstrndup(line, strcspn(line, ";:")); /* as in item1.TEL */
		const char *name = strchr(grouped, '.') ? strchr(grouped, '.') + 1 : grouped;
		if ((hidden = text_in(name, "BEGIN END VERSION PRODID N PHOTO LOGO")))
			continue;
		buf_puts(&shown, shown.length ? ", " : "");
		if (!text_in(name, "FN TEL EMAIL"))
			buf_printf(&shown, "%s:", name);
		buf_puts(&shown, value + 1);
	}
	autofree char *contact = format("[Contact: %s]", buf_text(&shown));
	buf_paragraph(words, contact);
}

static void add_file(struct content *content, const cJSON *media)
{
	const char *name = json_string(media, "name");
	content_add_file(content, json_make("{ref: %s}", json_text(media, "ref")),
	                 name || !json_is(media, "kind", "image") ? name : "photo.jpg",
	                 json_integer(media, "size"), json_is(media, "kind", "voice"));
}

/* Reads all but the text, of a message or of its quote. */
static void add_members(struct content *content, const cJSON *message)
{
	if (json_get(message, "media"))
		add_file(content, json_get(message, "media"));
	json_each (media, json_get(message, "more_media"))
		add_file(content, media);
	const cJSON *place = json_get(message, "location");
	if (place)
		content_add_place(content, place, json_text(place, "name"), json_text(place, "address"));
	json_each (vcard, json_get(message, "vcards"))
		if (cJSON_IsString(vcard))
			add_contact(&content->words, vcard->valuestring);
	json_each (details, json_get(message, "details"))
		if (details->string)
			content_add_details(content, details->string, details, "");
	if (json_string(message, "unsupported") && (content->quoted || content->words.length))
		content_omit(content, content->quoted
		                          ? "I cannot open all of the message that you replied to."
		                          : "I can read only the text of that message.");
}

static void read_quote(cJSON *record, const cJSON *quote)
{
	struct content content = {.record = record, .quoted = true, .id = json_string(quote, "id")};
	buf_puts(&content.words, json_text(quote, "content"));
	add_members(&content, quote);
	content_finish(&content,
	               echo_is_our_id(json_text(quote, "id")) ? "you" : json_string(quote, "sender"));
}

/* An unreadable message makes the record a notice. False if the message is empty. */
static bool add_content(cJSON *record, const cJSON *message)
{
	struct content content = {.record = record};
	buf_puts(&content.words, json_text(message, "content"));
	if (json_true(message, "forwarded"))
		json_set(record, "forwarded", cJSON_CreateTrue());
	else if (json_true(record, "group") && is_addressed(&content.words, message))
		content_set_addressed(record);
	add_members(&content, message);
	if (content.has_files)
		json_set_string(record, "album", json_string(message, "album"));
	if (!content_finish(&content, json_string(message, "author")) &&
	    json_string(message, "unsupported"))
		content_set_notice(record, json_get(message, "edits")
		                               ? "I cannot read that edit. Send the new text as a message."
		                               : UNREADABLE);
	read_quote(record, json_get(message, "quote"));
	return !text_blank(record_message(record)) || content.has_files;
}

/* True in the chat where claw's own replies would come back as the owner's messages. */
static bool could_loop(const cJSON *record)
{
	const char *sender = json_text(record, "senderId");
	return !json_true(record, "group") &&
	       (account_is_known() ? account_has(sender) : text_equal(sender, access_owner(WHATSAPP)));
}

bool whatsapp_offer(const cJSON *message)
{
	autojson cJSON *record = new_record(message);
	if (!record)
		return true;
	bool maybe_ours = !json_true(message, "forwarded") &&
	                  (!account_is_known() || account_has(json_text(record, "senderId")));
	if (maybe_ours && (echo_is_our_id(json_text(record, "messageId")) ||
	                   echo_is_marked(json_text(message, "content")))) {
		log_info("%s: ignored, as it is claw's own", record_id(record));
		return true;
	}
	if (!add_content(record, message))
		return true;
	if (could_loop(record) && !json_get(record, "fetch") && !echo_admit(record))
		return true;
	return intake_offer(record) != INTAKE_FAILED;
}
