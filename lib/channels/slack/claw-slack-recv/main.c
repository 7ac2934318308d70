/*
 * claw-slack-recv: listens to Slack in Socket Mode. Each message goes through its chat's backlog,
 * which first fetches any that were missed, and from there to the intake.
 */
#include "backlog.h"
#include "base/text/text.h"
#include "channel/cursor.h"
#include "channel/intake.h"
#include "channels/slack/api.h"
#include "download.h"
#include "interaction.h"
#include "markup.h"
#include "socket.h"
#include "store/stage/stage.h"

static const char usage[] =
    "usage: claw-slack-recv [-q | --no-keep]\n"
    "Print each Slack message from an allowed sender as a record.\n" INTAKE_USAGE;

static void on_envelope(const cJSON *envelope)
{
	const char *type = json_text(envelope, "type"), *id = json_string(envelope, "envelope_id");
	if (text_equal(type, "hello")) {
		slack_forget_names();
		backlog_catch_up();
	} else if (id && text_in(type, "interactive slash_commands")) {
		interaction_offer(envelope);
	} else if (id && !backlog_add(json_get(envelope, "payload.event"), id)) {
		socket_acknowledge(id, NULL);
	}
}

int main(int argc, char **argv)
{
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){PRODUCER_OPTIONS, {0}});
	stage_start(SLACK, stage_exit);
	intake_open(SLACK, slack_download, INTAKE_FILE_LIMIT);
	cursor_open(SLACK, (unsigned long long)clock_unique_us());
	socket_start(on_envelope);
	int status = loop_run();
	cursor_save();
	return status;
}
