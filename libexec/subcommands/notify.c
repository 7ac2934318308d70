/* `claw notify`: queues a message and files for a chat, with no model call. */
#include "access/access.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/queue/queue.h"
#include "store/record/attachment.h"
#include "store/settings/settings.h"
#include "workspace/agent_file.h"
#include "workspace/rate_limit.h"
#include "workspace/workspace.h"

static const char usage[] = "usage: notify [FILE...] <TEXT\n";

static int commit(cJSON *record, const char *workspace, char **files)
{
	for (; *files; files++) {
		autofree char *problem =
		    agent_file_attach(record, workspace, getenv("CLAW_DIRECTORY"), *files);
		if (problem) {
			log_warn("%s", problem);
			return EX_NOINPUT;
		}
	}
	autofree char *queue = queue_outgoing(record);
	if (queue_put(queue, record))
		return EX_OK;
	log_warn("cannot queue the message: %s", strerror(errno));
	return EX_TEMPFAIL;
}

/* For the owner; or, if a sandbox asked, for the chat of its `workspace`. */
static int notify(const char *workspace, char **files)
{
	autofree char *text = record_read_stdin();
	if (text_blank(text) && !*files)
		die(EX_USAGE, "there is nothing to send");

	autojson cJSON *record =
	    workspace ? workspace_route_now(workspace) : workspace_route(WORKSPACE_MAIN);
	if (workspace)
		rate_limit_require_room(workspace, record, *files);
	json_set_string(record, "message", text);
	int status = commit(record, workspace, files);
	if (status != EX_OK)
		attachments_remove(record);
	else if (json_is(record, "channel", CHANNEL_CLI) && !json_get(record, "chatId"))
		log_warn("no channel has an owner, so the message waits for 'claw chat'");
	return status;
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	settings_open(NULL);
	return notify(workspace_of_request(), argv + optind);
}
