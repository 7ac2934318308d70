/* Makes a thread for /fork, beside the record's own if that is in one. */
#include "base/process/program.h"
#include "channel/new_topic.h"
#include "channels/discord/api.h"

#define PUBLIC_THREAD 11

static void on_thread(void *record, struct call_result *result, const cJSON *body, int code)
{
	if (!json_string(body, "id"))
		die(EX_UNAVAILABLE, "Discord made no thread (%s)",
		    result->reason ? result->reason : "no answer");
	json_set_string(record, "chatId", json_string(body, "id"));
	json_set_string(record, "parentId", json_string(body, "parent_id"));
	new_topic_finish(record);
}

int main(int argc, char **argv)
{
	cJSON *record = new_topic_start(argc, argv);
	if (!discord_token())
		die(EX_CONFIG, DISCORD_NO_TOKEN);
	if (!json_true(record, "group"))
		die(EX_UNAVAILABLE, "Discord has no threads in a direct chat");
	const char *parent = json_text(record, json_get(record, "parentId") ? "parentId" : "chatId");
	autofree char *line = format("POST /channels/%llu/threads", snowflake(parent));
	autojson cJSON *body = json_make("{name: %s, type: %d}", argv[optind], PUBLIC_THREAD);
	discord_call(line, (struct http_request){.json = body}, on_thread, record);
	return loop_run();
}
