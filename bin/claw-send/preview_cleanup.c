#include "preview_cleanup.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/platform/platform.h"
#include "chat.h"
#include "markup/markup.h"
#include "status_call.h"
#include "store/settings/home.h"
#include "store/stage/stage.h"

#include <unistd.h>

#define TRIES_MAX 60  /* about two days, after which Telegram would refuse */
#define FILES_MAX 128 /* each holds a descriptor, so any more are only in memory */

struct cleanup {
	cJSON *route; /* with "preview", the message's id */
	char *path;
	int lock, tries;
	struct timer timer;
};

static int existing, untried, open_files;

static bool is_reaction(const struct cleanup *cleanup)
{
	return json_true(cleanup->route, "waiting");
}

/* A preview's is synced, or after a power loss it would say for ever that the agent is working. */
static bool save(const struct cleanup *cleanup)
{
	autofree char *json = json_print(cleanup->route);
	return fd_write(cleanup->lock, json, strlen(json)) &&
	       (is_reaction(cleanup) ||
	        (platform_sync(cleanup->lock) && directory_sync_parent(cleanup->path)));
}

struct cleanup *cleanup_register(const cJSON *route, const char *message_id)
{
	struct cleanup *cleanup = xcalloc(sizeof *cleanup);
	existing++;
	*cleanup = (struct cleanup){.route = json_copy(route), .lock = -1};
	json_set_string(cleanup->route, "preview", message_id);
	if (wiring.no_keep || open_files >= FILES_MAX)
		return cleanup;
	autofree char *name = record_new_id();
	cleanup->path = home_path("state/previews/%s", name);
	cleanup->lock = lock_open(cleanup->path);
	open_files += cleanup->lock >= 0;
	if (cleanup->lock < 0 || !lock_try(cleanup->lock) || !save(cleanup))
		log_warn("cannot write %s: %s", cleanup->path, strerror(errno));
	return cleanup;
}

const char *cleanup_message_id(const struct cleanup *cleanup)
{
	return json_text(cleanup->route, "preview");
}

static void cleanup_free(struct cleanup *cleanup)
{
	if (cleanup->lock >= 0) {
		unlink(cleanup->path);
		close(cleanup->lock);
		open_files--;
	}
	cJSON_Delete(cleanup->route);
	free(cleanup->path);
	free(cleanup);
	existing--;
}

/* For a preview that cannot be deleted, as on Telegram after two days. */
static void mark_ended(const struct cleanup *cleanup)
{
	struct markup ended = {.channel = record_channel(cleanup->route),
	                       .markdown = "This turn has ended."};
	status_call_start((struct status_call){ACTION_EDIT, cleanup->route, cleanup_message_id(cleanup),
	                                       .part = markup_preview(&ended)});
}

static void attempt(void *context);

static void on_result(void *context, const struct call_result *result)
{
	struct cleanup *cleanup = context;
	enum result_kind kind = result->kind;
	if (kind == RESULT_REFUSED && !is_reaction(cleanup))
		mark_ended(cleanup);
	if (kind == RESULT_OK || kind == RESULT_REFUSED || kind == RESULT_MOVED ||
	    cleanup->tries >= TRIES_MAX)
		cleanup_free(cleanup);
	else
		timer_start(&cleanup->timer, result->wait + clock_backoff(cleanup->tries, SECOND, HOUR),
		            attempt, cleanup);
}

static void attempt(void *context)
{
	struct cleanup *cleanup = context;
	autofree char *key = chat_key(cleanup->route);
	long long wait = chat_busy_for(key);
	if (wait) {
		timer_start(&cleanup->timer, wait, attempt, cleanup);
		return;
	}
	untried -= !cleanup->tries++;
	enum action_kind kind = is_reaction(cleanup) ? ACTION_UNREACT : ACTION_DELETE;
	status_call_start((struct status_call){kind, cleanup->route, cleanup_message_id(cleanup),
	                                       .done = on_result, .context = cleanup});
}

void cleanup_start(struct cleanup *cleanup)
{
	untried++;
	timer_start(&cleanup->timer, 0, attempt, cleanup);
}

static void inherit(char *path)
{
	struct cleanup *cleanup = xcalloc(sizeof *cleanup);
	existing++;
	*cleanup = (struct cleanup){.path = path, .lock = lock_open(path)};
	if (cleanup->lock >= 0 && !lock_try(cleanup->lock))
		close_indirect(&cleanup->lock);
	open_files += cleanup->lock >= 0;
	cleanup->route = cleanup->lock < 0 ? NULL : file_json(path);
	if (channel_named(record_channel(cleanup->route)))
		cleanup_start(cleanup);
	else
		cleanup_free(cleanup);
}

void cleanups_inherit(void)
{
	autofree char *directory = home_path("state/previews");
	autostrings struct strings names = {0};
	if (!wiring.no_keep)
		directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++)
		inherit(format("%s/%s", directory, names.items[i]));
}

bool cleanups_all_done(void)
{
	return !existing;
}

bool cleanups_pending(void)
{
	return untried;
}
