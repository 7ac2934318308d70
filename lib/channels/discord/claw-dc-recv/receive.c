#include "receive.h"

#include "backlog.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/intake.h"
#include "channel/state.h"
#include "channels/discord/api.h"
#include "cursor.h"
#include "gateway.h"
#include "interaction.h"
#include "link.h"
#include "store/settings/settings.h"

static cJSON *awaited;   /* the servers that READY named, and that have yet to be described */
static long long newest; /* the time of the last message, until the cursor has it */
static bool introduced;

static void settle(void *context)
{
	if (!gateway_session() || !backlog_is_empty() || json_first(awaited))
		return;
	cursor_settle(gateway_session(), newest);
	newest = 0;
}

static void read_direct_chats(void)
{
	json_each (user, setting("channels.discord.owners"))
		backlog_read_direct(user->valuestring);
	json_each (user, setting("channels.discord.allow"))
		backlog_read_direct(user->valuestring);
	json_each (user, cursor_get("people"))
		backlog_read_direct(user->string);
}

static void begin_session(const cJSON *ready)
{
	autojson cJSON *account =
	    json_make("{username: %s, applicationId: %s}", json_text(ready, "user.username"),
	              json_text(ready, "application.id"));
	state_write(DISCORD, "account.json", account, FILE_FLEETING);
	log_info("connected as %s", json_text(account, "username"));

	cJSON_Delete(awaited);
	awaited = cJSON_CreateObject();
	json_each (server, json_get(ready, "guilds"))
		json_set(awaited, json_text(server, "id"), cJSON_CreateTrue());
}

static void meet_server(const cJSON *server)
{
	const char *id = json_text(server, "id");
	json_each (role, json_get(server, "roles"))
		if (json_is(role, "tags.bot_id", json_text(gateway_session(), "botId")))
			cursor_note_role(id, json_text(role, "id"));
	if (!json_get(awaited, id)) /* just joined, so nothing there was for us */
		return;
	json_each (channel, json_get(server, "channels"))
		backlog_read_channel(channel, id);
	json_each (thread, json_get(server, "threads"))
		backlog_read_channel(thread, id);
	json_set(awaited, id, NULL);
}

static void hear(const char *name, const cJSON *data)
{
	if (text_equal(name, "READY"))
		begin_session(data);
	/* Also when a dead receiver's session is resumed, lest Discord replay less than it lost. */
	if (text_equal(name, "READY") || !introduced) {
		introduced = true;
		read_direct_chats();
		interactions_register(json_text(gateway_session(), "applicationId"));
	}
	if (text_in(name, "GUILD_CREATE GUILD_DELETE")) {
		meet_server(data);
	} else if (text_equal(name, "INTERACTION_CREATE")) {
		interaction_take(data);
	} else if (text_equal(name, "MESSAGE_CREATE")) {
		newest = snowflake_time(json_string(data, "id"));
		backlog_add(data);
	}
	settle(NULL);
}

int discord_receive(void)
{
	static const struct receiver receiver = {.channel = DISCORD, .fetch = discord_fetch};
	intake_open(&receiver);
	cursor_open();
	backlog_open(settle);
	gateway_start(cursor_get("session"), hear);
	int status = loop_run();
	cursor_save();
	return status;
}
