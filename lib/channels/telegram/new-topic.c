/* Makes a topic for /fork, in a forum or in a private chat. */
#include "base/process/program.h"
#include "channel/new_topic.h"
#include "channels/telegram/api.h"

static void on_topic(void *record, const struct http_response *response)
{
	autofree char *id = json_id(json_get(response->json, "result.message_thread_id"));
	autofree char *error = id ? NULL : telegram_error(response);
	if (error && strstr(error, "not a forum"))
		die(EX_UNAVAILABLE, "%s",
		    json_true(record, "group") ? "topics are off in this group"
		                               : "the bot's Threaded Mode is off, in BotFather");
	if (error)
		die(EX_UNAVAILABLE, "Telegram made none (%s)", error);
	json_set_string(record, "threadId", id);
	new_topic_finish(record);
}

int main(int argc, char **argv)
{
	cJSON *record = new_topic_start(argc, argv);
	if (!telegram_token())
		die(EX_CONFIG, TELEGRAM_NO_TOKEN);
	autojson cJSON *body =
	    json_make("{chat_id: %s, name: %s}", json_text(record, "chatId"), argv[optind]);
	telegram_call("createForumTopic", (struct http_request){.json = body}, on_topic, record);
	return loop_run();
}
