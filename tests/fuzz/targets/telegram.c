/* An update, up to the intake. None may be left with Telegram, to come again for ever. */
#include "../fuzz.h"

#include "channels/telegram/update.h"

void fuzz(const char *bytes, size_t length)
{
	autojson cJSON *update = json_parse(bytes, length, NULL);
	assert(telegram_offer(update));
}
