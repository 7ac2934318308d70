/* A model's answer. Its first byte chooses the channel, and whether parts are small. */
#include "../fuzz.h"

#include "base/text/utf8.h"
#include "markup/markup.h"

/* Where an address is a part of the text, a part must have room for one. */
static const struct {
	const char *name;
	size_t limit, small;
} channels[] = {{"telegram", 4096, 100},
                {"discord", 2000, 700},
                {"whatsapp", 16000, 700},
                {"slack", 4000, 100}};

static size_t units(const char *text)
{
	expect_text(text);
	return utf16_length(text, strlen(text));
}

static size_t code_points(const char *text)
{
	size_t count = 0;
	for (; *text; text++)
		count += (*text & 0xC0) != 0x80;
	return count;
}

static void expect_part(const cJSON *part, const struct markup *markup)
{
	const char *text = json_text(part, "text");
	long long size = (long long)units(text);
	assert(!text_blank(text));
	assert((text_equal(markup->channel, "discord") ? code_points(text) : (size_t)size) <=
	       markup->limit);
	assert(units(json_text(part, "plain")) <= channels[0].limit);
	assert(text_equal(markup->channel, "slack") ||
	       cJSON_GetArraySize(json_get(part, "entities")) <= 100);
	json_each (entity, json_get(part, "entities")) {
		expect_json(entity);
		if (text_equal(markup->channel, "slack")) {
			assert(json_first(json_get(entity, "elements")));
			continue;
		}
		long long offset = json_integer(entity, "offset"), length = json_integer(entity, "length");
		assert(offset >= 0 && length > 0 && offset + length <= size);
	}
}

void fuzz(const char *bytes, size_t length)
{
	if (!length)
		return;
	size_t choice = (unsigned char)*bytes, channel = choice % COUNT(channels);
	autofree char *text = text_from_bytes(bytes + 1, length - 1);
	struct markup markup = {.channel = channels[channel].name,
	                        .markdown = text,
	                        .limit =
	                            choice & 4 ? channels[channel].small : channels[channel].limit};
	autojson cJSON *parts = markup_parts(&markup);
	json_each (part, parts)
		expect_part(part, &markup);

	markup.footer = "Bash: ls *";
	autojson cJSON *preview = markup_preview(&markup);
	expect_part(preview, &markup);
}
