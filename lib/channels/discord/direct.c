#include "channels/discord/direct.h"

#include "base/text/text.h"
#include "channel/bot.h"
#include "channel/state.h"

/* Another bot has other channels with the same users. Caller frees. */
static char *file_of(const char *user)
{
	autofree char *account = bot_account(DISCORD);
	return format("direct/%s-%llu.json", account, snowflake(user));
}

char *direct_find(const char *user)
{
	autofree char *file = file_of(user);
	autojson cJSON *channel = state_read(DISCORD, file);
	return xstrdup(json_string(channel, "id"));
}

void direct_note(const char *user, const char *channel)
{
	autofree char *file = file_of(user), *known = direct_find(user);
	autojson cJSON *value = json_make("{id: %s}", channel);
	if (channel && !text_equal(channel, known))
		state_write(DISCORD, file, value, FILE_UNSYNCED);
}

void direct_open(const char *user, discord_done *done, void *context)
{
	autojson cJSON *body = json_make("{recipient_id: %s}", user);
	discord_call("POST /users/@me/channels", (struct http_request){.json = body}, done, context);
}
