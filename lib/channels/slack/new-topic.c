/* Makes a thread for /fork, by posting its first message. */
#include "base/process/program.h"
#include "channel/new_topic.h"
#include "channels/slack/api.h"

static void on_posted(void *record, struct call_result *result, const cJSON *body)
{
	if (!body)
		die(EX_UNAVAILABLE, "Slack made no thread (%s)", result->reason);
	json_set_string(record, "threadId", json_text(body, "ts"));
	new_topic_finish(record);
}

int main(int argc, char **argv)
{
	cJSON *record = new_topic_start(argc, argv);
	char *title = slack_escape(argv[optind]);
	cJSON *message =
	    json_make("{channel: %s, text: %s, mrkdwn: false}", json_text(record, "chatId"), title);
	free(title);
	slack_call("chat.postMessage", message, 0, on_posted, record);
	return loop_run();
}
