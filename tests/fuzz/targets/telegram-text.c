/*
 * A rich message's blocks, if the input is JSON. Otherwise its first line is entities, each three
 * bytes for a type, an offset and a length, and the rest is their text.
 */
#include "../fuzz.h"

#include "channels/telegram/account.h"
#include "channels/telegram/text.h"

static const char *const types[] = {"bold",        "pre",       "blockquote",   "mention",
                                    "bot_command", "text_link", "text_mention", "date_time"};

static cJSON *message_of(const char *bytes, size_t length)
{
	const char *newline = memchr(bytes, '\n', length);
	size_t head = newline ? (size_t)(newline - bytes) + 1 : 0;
	autofree char *text = text_from_bytes(bytes + head, length - head);
	cJSON *entities = cJSON_CreateArray();
	for (size_t i = 0; i + 3 < head; i += 3)
		cJSON_AddItemToArray(
		    entities, json_make("{type: %s, offset: %lld, length: %lld, url: u, user: {id: 1}}",
		                        types[(unsigned char)bytes[i] % COUNT(types)],
		                        (long long)bytes[i + 1] - '0', (long long)bytes[i + 2] - '0'));
	return json_make("{text: %s, entities: %p}", text, entities);
}

static void expect_in_order(const char *wanted, const char *shown)
{
	for (; *shown; shown++)
		wanted += *wanted == *shown;
	assert(!*wanted);
}

void fuzz(const char *bytes, size_t length)
{
	autojson cJSON *record = json_make("{group: true}");
	autojson cJSON *blocks = json_parse(bytes, length, NULL);
	autojson cJSON *message = message_of(bytes, length);
	struct content own = {.record = record}, quoted = {.record = record, .quoted = true};
	if (blocks)
		telegram_add_rich_text(&own, blocks);
	else
		telegram_add_text(&own, message, account_bot());
	expect_text(buf_text(&own.words));
	/* Only the sender's own words may lose the bot's name. */
	assert(telegram_add_text(&quoted, message, account_bot()));
	expect_text(buf_text(&quoted.words));
	expect_in_order(json_text(message, "text"), buf_text(&quoted.words));
	buf_free(&own.words);
	buf_free(&quoted.words);
}
