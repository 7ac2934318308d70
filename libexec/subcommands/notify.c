/* `claw notify`: queues a message and files for a chat, with no model call. */
#include "access/access.h"
#include "base/file/file.h"
#include "base/process/clock.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/queue/queue.h"
#include "store/record/attachment.h"
#include "store/settings/settings.h"
#include "workspace/agent_file.h"
#include "workspace/beneath.h"
#include "workspace/rate_limit.h"
#include "workspace/workspace.h"

#include <sys/stat.h>

#define MIB (1LL << 20)
#define FILES_MAX 20
#define MIB_AN_HOUR 1000 /* from one sandbox */

static const char usage[] = "usage: notify [FILE...] <TEXT\n";

static cJSON *copy_confined(const char *workspace, const char *path)
{
	autoclose int fd = agent_file_open(workspace, getenv("CLAW_DIRECTORY"), path);
	struct stat status;
	if (fd < 0 || fstat(fd, &status))
		return NULL;
	bool fits = status.st_size <= AGENT_FILE_MIB * MIB;
	if (fits && rate_limit_take(workspace, "files", status.st_size, MIB_AN_HOUR * MIB, HOUR))
		return attachment_from_fd(fd, path, status.st_size);
	errno = fits ? EDQUOT : EFBIG;
	return NULL;
}

static bool attach(cJSON *files, const char *workspace, const char *path)
{
	autofree char *shown = text_one_line(path);
	cJSON *file = NULL;
	errno = strlen(path) > 4096 ? ENAMETOOLONG : 0;
	if (!errno)
		file = workspace ? copy_confined(workspace, path)
		                 : attachment_from_path(path, AGENT_FILE_MIB * MIB);
	if (file)
		return cJSON_AddItemToArray(files, file);
	if (errno == EFBIG)
		log_warn("cannot send %s: it is still growing, or past the limit of %d MiB", shown,
		         AGENT_FILE_MIB);
	else if (errno == EDQUOT && workspace)
		log_warn("cannot send %s: past the limit of %d MiB an hour", shown, MIB_AN_HOUR);
	else
		log_warn("cannot send %s: %s", shown, beneath_error(errno == EINVAL ? ENXIO : errno));
	return false;
}

static int commit(cJSON *record, const char *workspace, char **files)
{
	for (int i = 0; files[i]; i++) {
		if (!i)
			json_set(record, "files", cJSON_CreateArray());
		if (i == FILES_MAX)
			log_warn("at most %d files go in one message", FILES_MAX);
		if (i == FILES_MAX || !attach(json_get(record, "files"), workspace, files[i]))
			return EX_NOINPUT;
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
