#include "channel/bot.h"

#include "base/text/text.h"
#include "store/record/command_lookup.h"
#include "store/settings/settings.h"

#define MENU_MAX 100
#define NAME_LENGTH 32

char *bot_account(const char *channel)
{
	const char *token = setting_text("channels.%s.bot_token", channel);
	return text_digest("%s %s", setting_text("channels.%s.api_url", channel), token ? token : "");
}

cJSON *bot_menu(const char *punctuation, size_t description_units)
{
	autofree char *allowed = format("abcdefghijklmnopqrstuvwxyz0123456789%s", punctuation);
	autojson cJSON *commands = command_menu();
	cJSON *menu = cJSON_CreateArray();
	json_each (command, commands) {
		const char *name = json_text(command, "name"), *summary = json_text(command, "summary");
		size_t length = strspn(name, allowed);
		autofree char *description =
		    text_clip(text_blank(summary) ? name : summary, description_units);
		if (!name[length] && length <= NAME_LENGTH && cJSON_GetArraySize(menu) < MENU_MAX)
			cJSON_AddItemToArray(menu, json_make("{name: %s, description: %s}", name, description));
	}
	return menu;
}
