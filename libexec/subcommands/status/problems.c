#include "problems.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/process/clock.h"
#include "base/text/text.h"
#include "driver/hold.h"
#include "store/queue/capacity.h"
#include "store/queue/queue.h"
#include "store/queue/scan.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "task/task.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define STUCK_AFTER (2 * MINUTE)

/* Frees `sentence`. */
static void add(cJSON *problems, char *sentence)
{
	cJSON_AddItemToArray(problems, cJSON_CreateString(sentence));
	free(sentence);
}

static void check_writable(void *problems, const struct place *place)
{
	if (access(place->directory, R_OK | W_OK | X_OK) && errno == EACCES)
		add(problems, format("queue/%s cannot be used: %s", place->queue, strerror(errno)));
}

/* Try a write: nothing else shows a full quota, a lack of inodes or a read-only file system. */
bool problems_with_disk(cJSON *problems)
{
	autofree char *probe = home_path("queue/.probe.%ld", (long)getpid());
	unlink(probe);
	if (!file_create(probe, "\n", 1, FILE_UNSYNCED)) {
		add(problems, format("nothing can be stored, so no work moves: %s", strerror(errno)));
		return false;
	}
	unlink(probe);
	if (!capacity_on_disk())
		add(problems, xstrdup("the disk is nearly full, so guests are refused"));
	queue_scan_active(check_writable, problems);
	return true;
}

static void check_stage(cJSON *problems, const char *program, bool running)
{
	if (!running)
		add(problems, format("%s" STAGE_DOWN "; 'claw logs' says why", program));
}

void problems_with_stages(cJSON *problems)
{
	autofree char *incoming = queue_path("incoming"), *outgoing = queue_path("outgoing");
	autofree char *inject = home_path("state/inject.lock");
	check_stage(problems, "claw-inject", lock_held(inject));
	check_stage(problems, "claw-tick", tasks_are_ticking());
	check_stage(problems, "claw-run-agent", lock_held(incoming));
	if (json_first(setting("channels.enabled")))
		check_stage(problems, "claw-send", lock_held(outgoing));
}

void problems_with_sandbox(cJSON *problems)
{
	autofree char *path = home_path(SANDBOX_PROBLEM_FILE), *reason = file_text(path);
	if (reason && sandbox_enabled()) /* the cure follows a semicolon, and may be long */
		add(problems, format("no turn can run: %.*s; 'claw doctor' says more",
		                     (int)strcspn(reason, ";\n"), reason));
}

void problems_with_projects(cJSON *problems)
{
	autostrings struct strings names = {0};
	workspace_list(&names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *review = workspace_state(names.items[i], "review");
		autofree char *mark = format("%s/applying", review);
		if (file_exists(mark) && !lock_held(review))
			add(problems, format("/apply in %s was cut short; 'claw apply -w %s' finishes it",
			                     names.items[i], names.items[i]));
	}
}

struct waits {
	cJSON *replies; /* by channel, the longest wait */
	long long message;
	bool turn_running;
};

/* The wait comes from the time in the file's name, as each try at sending rewrites the file. */
static long long wait_of_first(const struct place *place)
{
	long long queued_us = strtoll(place->names.items[0], NULL, 10);
	return strspn(place->names.items[0], TEXT_DIGITS) == 16 ? clock_now() - queued_us / 1000 : 0;
}

static void note_wait(void *context, const struct place *place)
{
	struct waits *waits = context;
	if (!place->names.count)
		return;
	long long wait = wait_of_first(place);
	if (text_equal(place->state, "running")) {
		waits->turn_running = true;
	} else if (place->for_agent) {
		waits->message = wait > waits->message ? wait : waits->message;
	} else if (place->for_chat) {
		const char *channel =
		    text_starts(place->queue, "spool/") ? "a chat" : path_base(place->queue);
		if (wait > json_integer(waits->replies, channel) && !text_equal(channel, CHANNEL_CLI))
			json_set_number(waits->replies, channel, (double)wait);
	}
}

void problems_with_queues(cJSON *problems)
{
	autojson cJSON *replies = cJSON_CreateObject();
	struct waits waits = {.replies = replies};
	queue_scan_active(note_wait, &waits);
	autofree char *span = clock_span(waits.message);
	autojson cJSON *holds = holds_active(NULL);
	if (waits.message > STUCK_AFTER && !waits.turn_running && !json_first(holds))
		add(problems, format("a message has waited %s, and no turn is running", span));
	json_each (wait, replies) {
		replace(&span, clock_span((long long)wait->valuedouble));
		if (wait->valuedouble > STUCK_AFTER)
			add(problems,
			    format("a reply for %s has waited %s; 'claw logs' says why", wait->string, span));
	}
}

static bool has_file_since(const char *queue, time_t time)
{
	autostrings struct strings names = {0};
	autofree char *directory = queue_path(queue);
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		struct stat status;
		if (stat(path, &status) == 0 && status.st_ctime >= time)
			return true;
	}
	return false;
}

void problems_with_filters(cJSON *problems, long long seconds_up)
{
	time_t start = (time_t)(clock_now() / SECOND - seconds_up - 1);
	if (has_file_since("skipped", start) && !has_file_since("seen", start))
		add(problems, xstrdup("a filter has let no record through, and some are in queue/skipped; "
		                      "if it buffers its output, use grep --line-buffered or the like"));
}
