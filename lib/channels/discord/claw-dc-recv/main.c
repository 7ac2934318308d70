/*
 * claw-dc-recv: listens to Discord's gateway. Each message goes through its chat's backlog, which
 * first fetches any that were missed, and from there to the intake.
 */
#include "backlog.h"
#include "base/text/text.h"
#include "channel/cursor.h"
#include "channel/intake.h"
#include "channel/state.h"
#include "channels/discord/api.h"
#include "download.h"
#include "gateway.h"
#include "interaction.h"
#include "markup.h"
#include "store/settings/settings.h"
#include "store/stage/stage.h"

#define SERVERS_MAX 2500 /* past which Discord demands shards */

static const char usage[] =
    "usage: claw-dc-recv [-q | --no-keep]\n"
    "Print each Discord message from an allowed sender as a record.\n" INTAKE_USAGE;

static void catch_up_direct_chats(void)
{
	json_each (user, setting("channels.discord.owners"))
		backlog_catch_up_direct(user->valuestring);
	json_each (user, setting("channels.discord.allow"))
		backlog_catch_up_direct(user->valuestring);
	json_each (user, cursor_get("people"))
		backlog_catch_up_direct(user->string);
}

static void on_ready(const cJSON *ready)
{
	autojson cJSON *account =
	    json_make("{username: %s, applicationId: %s}", json_text(ready, "user.username"),
	              json_text(ready, "application.id"));
	state_write(DISCORD, "account.json", account, FILE_UNSYNCED);
	log_info("connected as %s", json_text(account, "username"));
	backlog_expect_servers(json_get(ready, "guilds"));
}

static void on_server(const cJSON *server)
{
	const char *id = json_text(server, "id");
	json_each (role, json_get(server, "roles")) {
		discord_note_name(role);
		if (json_is(role, "tags.bot_id", json_text(gateway_session(), "botId")))
			cursor_note("roles", id, cJSON_CreateString(json_text(role, "id")), SERVERS_MAX);
	}
	json_each (channel, json_get(server, "channels"))
		discord_note_name(channel);
	json_each (thread, json_get(server, "threads"))
		discord_note_name(thread);
	backlog_catch_up_server(server);
}

static void on_event(const char *name, const cJSON *data)
{
	static bool started;
	if (text_equal(name, "READY"))
		on_ready(data);
	/* Also when an earlier receiver's session is resumed, in case Discord's replay has gaps. */
	if (text_equal(name, "READY") || !started) {
		started = true;
		catch_up_direct_chats();
		interactions_register(json_text(gateway_session(), "applicationId"));
	}
	if (text_in(name, "GUILD_CREATE GUILD_DELETE"))
		on_server(data);
	else if (text_equal(name, "INTERACTION_CREATE"))
		interaction_offer(data);
	else if (text_equal(name, "MESSAGE_CREATE"))
		backlog_add(data, false);
	else if (text_equal(name, "MESSAGE_UPDATE") && json_string(data, "edited_timestamp"))
		backlog_add(data, true);
	else if (text_in(name, "CHANNEL_CREATE CHANNEL_UPDATE THREAD_CREATE THREAD_UPDATE"))
		discord_note_name(data);
	else if (text_in(name, "GUILD_ROLE_CREATE GUILD_ROLE_UPDATE"))
		discord_note_name(json_get(data, "role"));
	backlog_checkpoint();
}

int main(int argc, char **argv)
{
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){PRODUCER_OPTIONS, {0}});
	stage_start(DISCORD, stage_exit);
	intake_open(DISCORD, discord_download, INTAKE_FILE_LIMIT);
	cursor_open(DISCORD, snowflake_at(clock_now()));
	gateway_start(cursor_get("session"), on_event);
	int status = loop_run();
	cursor_save();
	return status;
}
