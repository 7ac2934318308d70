#include "content.h"

#include "base/text/text.h"
#include "channel/content.h"
#include "channels/whatsapp/account.h"
#include "channels/whatsapp/echo.h"

/* A mention is written as @ and the JID's digits. */
static void strip_mention(struct buf *words, const char *jid)
{
	autofree char *mention = format("@%.*s", (int)strcspn(jid, ":@"), jid);
	autofree char *text = buf_take(words);
	const char *at = strstr(text, mention), *rest = at ? at + strlen(mention) : NULL;
	if (at)
		rest += strspn(rest, at == text ? ",:" TEXT_SPACE : " ");
	if (at && (at > text || *rest)) /* a message of only the mention keeps it */
		buf_printf(words, "%.*s%s", (int)(at - text), text, rest);
	else
		buf_puts(words, text);
}

/* On the owner's own account, a mention of it or a reply to it is meant for the owner. */
static bool is_addressed(struct buf *words, const cJSON *message)
{
	bool addressed = echo_is_our_id(json_text(message, "quote.id"));
	json_each (jid, json_get(message, "mentions")) {
		if (account_has(cJSON_GetStringValue(jid)) && !account_is_personal()) {
			strip_mention(words, jid->valuestring);
			addressed = true;
		}
	}
	return addressed;
}

static void add_contact(struct buf *words, const char *vcard)
{
	autostrings struct strings fields = {0};
	autobuf struct buf line = {0};
	const char *before = " ";
	strings_split(&fields, vcard, "\r\n");
	buf_puts(&line, "[Contact:");
	for (size_t i = 0; i < fields.count; i++) {
		char *name = fields.items[i];
		const char *value = strchr(name, ':');
		name[strcspn(name, ";:")] = '\0';
		if (value &&
		    (text_equal(name, "FN") || text_ends(name, "TEL") || text_ends(name, "EMAIL"))) {
			buf_printf(&line, "%s%s", before, value + 1);
			before = ", ";
		}
	}
	buf_puts(&line, "]");
	buf_paragraph(words, line.data);
}

static void add_file(cJSON *record, const cJSON *media)
{
	const char *name = json_string(media, "name");
	content_add_file(record, json_make("{ref: %s}", json_text(media, "ref")),
	                 name || !json_is(media, "kind", "image") ? name : "photo.jpg",
	                 json_integer(media, "size"), json_is(media, "kind", "voice"));
}

static void add_quote(cJSON *record, const cJSON *quote)
{
	bool ours = echo_is_our_id(json_text(quote, "id"));
	content_set_quote(record, json_text(quote, "content"),
	                  ours ? "you" : json_string(quote, "sender"));
}

bool whatsapp_add_content(cJSON *record, const cJSON *message)
{
	autobuf struct buf words = {0};
	buf_puts(&words, json_text(message, "content"));
	if (json_true(message, "forwarded"))
		json_set(record, "forwarded", cJSON_CreateTrue());
	else if (json_true(record, "group") && is_addressed(&words, message))
		json_set(record, "addressed", cJSON_CreateTrue());
	const cJSON *place = json_get(message, "location");
	if (place)
		content_add_place(&words, place, json_text(place, "name"), json_text(place, "address"));
	json_each (vcard, json_get(message, "vcards"))
		if (cJSON_IsString(vcard))
			add_contact(&words, vcard->valuestring);
	if (json_get(message, "media")) {
		add_file(record, json_get(message, "media"));
		json_set_string(record, "album", json_string(message, "album"));
	}
	add_quote(record, json_get(message, "quote"));

	json_set_string(record, "message", buf_text(&words));
	if (json_string(message, "unsupported") && !words.length)
		content_set_notice(record, CONTENT_UNREADABLE " Nor can I open one that is to view once.");
	return !text_blank(record_message(record)) || json_get(record, "fetch");
}
