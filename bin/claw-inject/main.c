/* claw-inject: turns each file in the inject directory, or stdin, into a prompt from the owner. */
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/leftover.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "drop.h"
#include "prompt.h"
#include "store/queue/freeze.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "store/stage/outbox.h"
#include "store/stage/sleep.h"
#include "store/stage/stage.h"
#include "workspace/workspace.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#define STAGE "inject"
#define BATCH_FILES 32 /* share one sync */
#define BATCH_BYTES (1 << 20)
#define RESCANS_MAX 10 /* a close's event comes a moment before the file shows as closed */
#define NOTHING_TO_INJECT 1

static const char usage[] =
    "usage: claw-inject [-q | --no-keep] [--once | --stdin [-w WORKSPACE]]\n"
    "Print each file that is dropped in the inject directory as a record.\n\n"
    "  -q, --queue  write to queue/incoming, not to stdout\n"
    "  --no-keep    keep no copy on disk\n"
    "  --once       take what is there, and exit\n"
    "  --stdin      take stdin instead; exit 1 if it is blank\n"
    "  -w NAME      with --stdin, prompt that workspace and not main\n";

enum {
	ONCE = 0x200,
	STDIN,
};

static char *directory;
static struct strings opened, finished; /* names with such events since the last scan */
static struct timer scan_timer;
static bool only_once;
static int failures, rescans;

static struct drop batch[BATCH_FILES];
static size_t batch_count, batch_bytes;

static bool is_wanted(const char *name)
{
	return !file_is_leftover(name) ||
	       (text_starts(name, DROP_ASIDE) && !text_ends(name, ".rejected"));
}

/* Each is "TIME NAME". */
static void list_oldest_first(struct strings *files)
{
	DIR *listing = opendir(directory);
	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		struct stat status;
		if (is_wanted(entry->d_name) &&
		    fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
			strings_take(files, format("%020lld %s", platform_modified(&status), entry->d_name));
	}
	if (listing)
		closedir(listing);
	strings_sort(files);
}

static bool commit_batch(void)
{
	bool committed = true;
	freeze_prevent(); /* a backup with both the file and its record would run it twice */
	for (size_t i = 0; i < batch_count && committed; i++)
		committed = !batch[i].record || outbox_add(batch[i].record);
	committed = committed && outbox_sync();
	if (!committed)
		log_warn("cannot commit an injected file: %s", strerror(errno));
	for (size_t i = 0; i < batch_count; i++) {
		if (committed && batch[i].record)
			log_info("%s: received from %s", record_id(batch[i].record), batch[i].path);
		if (committed)
			drop_remove(&batch[i]);
		drop_free(&batch[i]);
	}
	freeze_allow();
	batch_count = batch_bytes = 0;
	return committed;
}

static enum drop_state add_to_batch(const char *name)
{
	autofree char *path = format("%s/%s", directory, name);
	enum drop_event event = strings_have(&finished, name) ? DROP_EVENT_FINISHED
	                        : strings_have(&opened, name) ? DROP_EVENT_OPENED
	                                                      : DROP_EVENT_NONE;
	enum drop_state state = drop_read(&batch[batch_count], path, event);
	if (state == DROP_READ)
		batch_bytes += strlen(record_message(batch[batch_count++].record));
	return state;
}

static void scan(void *context)
{
	autostrings struct strings files = {0};
	struct strings still_open = {0};
	bool committed = true, too_fresh = false;
	list_oldest_first(&files);
	for (size_t i = 0; i < files.count && committed; i++) {
		const char *name = strchr(files.items[i], ' ') + 1;
		enum drop_state state = add_to_batch(name);
		too_fresh |= state == DROP_TOO_FRESH;
		if (state == DROP_BUSY)
			strings_add(&still_open, name);
		if (batch_count == BATCH_FILES || batch_bytes > BATCH_BYTES)
			committed = commit_batch();
	}
	committed = committed && commit_batch();
	strings_free(&finished);
	strings_free(&opened);
	opened = still_open;

	failures = committed ? 0 : failures + 1;
	if (only_once && (!committed || !too_fresh || ++rescans > RESCANS_MAX))
		outbox_close(committed ? EX_OK : EX_TEMPFAIL);
	else if (!committed)
		timer_start(&scan_timer, clock_backoff(failures, 250, MINUTE), scan, NULL);
	else if (too_fresh)
		timer_start(&scan_timer, SECOND, scan, NULL);
	else if (opened.count && ++rescans <= RESCANS_MAX)
		timer_start(&scan_timer, clock_backoff(rescans, 2, MINUTE), scan, NULL);
}

static void on_file_event(void *context, const char *name, bool is_finished)
{
	if (name && !is_wanted(name))
		return;
	if (name)
		strings_add(is_finished ? &finished : &opened, name);
	rescans = 0;
	/* A file that was just created may not show as open yet, so give its writer a moment. */
	if (!scan_timer.running || (is_finished && !failures))
		timer_start(&scan_timer, is_finished ? 0 : 10, scan, NULL);
}

static void choose_directory(void *context)
{
	autofree char *path = settings_inject_directory();
	if (text_equal(path, directory))
		return;
	if (!directory_make(path) || access(path, R_OK | W_OK | X_OK))
		die(errno == ENOSPC ? EX_TEMPFAIL : EX_CONFIG, "cannot use %s: %s", path, strerror(errno));
	replace(&directory, xstrdup(path));
	if (!only_once)
		watch_directory(directory, on_file_event, NULL);
	timer_start(&scan_timer, 0, scan, NULL);
}

static bool may_sleep(void)
{
	return !opened.count;
}

static void begin(void *context)
{
	outbox_reoffer();
	choose_directory(NULL);
	if (only_once)
		return;
	settings_follow(choose_directory);
	sleep_when_idle(may_sleep);
}

static int inject_directory(bool once)
{
	only_once = once;
	stage_start("queue", stage_exit);
	outbox_open(STAGE, BOUND_FOR_AGENT);
	autofree char *path = home_path("state/inject.lock");
	int lock = sleep_lock_open(path);
	if (lock < 0)
		die(EX_TEMPFAIL, "cannot open %s: %s", path, strerror(errno));
	if (lock_try(lock))
		begin(NULL);
	else if (once)
		return EX_OK; /* another claw-inject is running, and takes them */
	else
		lock_await(lock, begin, NULL);
	return loop_run();
}

static int inject_stdin(const char *workspace)
{
	autobuf struct buf bytes = {0};
	const char *refusal = NULL;
	if (!fd_read(STDIN_FILENO, &bytes, RECORD_MESSAGE_MAX))
		refusal = errno == EFBIG ? PROMPT_TOO_LARGE : strerror(errno);
	stage_start("queue", stage_exit);
	if (workspace)
		workspace_require(workspace);
	autojson cJSON *record = refusal ? NULL : prompt_record(&bytes, workspace, &refusal);
	if (refusal)
		die(EX_DATAERR, "cannot take the input: %s", refusal);
	if (!record)
		return NOTHING_TO_INJECT;
	record_warn_of_bytes(&bytes);
	outbox_open(STAGE, BOUND_FOR_AGENT);
	outbox_reoffer();
	if (!outbox_add(record) || !outbox_sync())
		die(EX_TEMPFAIL, "cannot commit the prompt: %s", strerror(errno));
	outbox_close(EX_OK);
	return loop_run();
}

int main(int argc, char **argv)
{
	static const struct option options[] = {PRODUCER_OPTIONS,
	                                        {"once", no_argument, NULL, ONCE},
	                                        {"stdin", no_argument, NULL, STDIN},
	                                        {"workspace", required_argument, NULL, 'w'},
	                                        {0}};
	program_start(argv, usage);
	const char *workspace = NULL;
	int mode = 0;
	for (int option; (option = stage_option(argc, argv, options)) != -1;) {
		if (option == 'w')
			workspace = optarg;
		else if (mode)
			program_misuse("give only one of --once and --stdin");
		else
			mode = option;
	}
	if (workspace && mode != STDIN)
		program_misuse("-w needs --stdin");
	return mode == STDIN ? inject_stdin(workspace) : inject_directory(mode == ONCE);
}
