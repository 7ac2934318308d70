/* A message's text, with its <...> codes. One that has no whole code must not change. */
#include "../fuzz.h"

#include "channels/discord/claw-dc-recv/markup.h"

void fuzz(const char *bytes, size_t length)
{
	autofree char *text = text_trim(text_from_bytes(bytes, length));
	autojson cJSON *channel = json_make("{id: %s, name: general}", "5");
	autojson cJSON *message =
	    json_make("{content: %s, mentions: [{id: %s, username: ann}]}", text, "7");
	discord_note_name(channel);
	autofree char *shown = discord_text(message, (struct self){"100", "101"});
	expect_text(shown);
	assert(text_equal(shown, text) || (strchr(text, '>') && strpbrk(text, TEXT_DIGITS)));
}
