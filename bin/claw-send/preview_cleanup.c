#include "preview_cleanup.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "chat.h"
#include "status_call.h"
#include "store/settings/home.h"
#include "store/stage/stage.h"

#include <unistd.h>

#define MOST_TRIES 60  /* about two days, after which Telegram would refuse */
#define MOST_FILES 128 /* each holds a descriptor, so any more are only in memory */

struct litter {
	cJSON *route; /* with "preview", the message's id */
	char *path;
	int lock, tries;
	struct timer timer;
};

static int untried, files;

struct litter *litter_note(const cJSON *route, const char *message_id)
{
	struct litter *litter = xcalloc(sizeof *litter);
	*litter = (struct litter){.route = json_copy(route), .lock = -1};
	json_set_string(litter->route, "preview", message_id);
	if (wiring.no_keep || files >= MOST_FILES)
		return litter;
	autofree char *name = record_new_id();
	autofree char *json = json_print(litter->route);
	litter->path = home_path("state/previews/%s", name);
	litter->lock = lock_open(litter->path);
	files += litter->lock >= 0;
	if (litter->lock < 0 || !lock_try(litter->lock) || !fd_write(litter->lock, json, strlen(json)))
		log_warn("cannot write %s: %s", litter->path, strerror(errno));
	return litter;
}

const char *litter_id(const struct litter *litter)
{
	return json_text(litter->route, "preview");
}

static void forget(struct litter *litter)
{
	if (litter->lock >= 0) {
		unlink(litter->path);
		close(litter->lock);
		files--;
	}
	cJSON_Delete(litter->route);
	free(litter->path);
	free(litter);
}

static void attempt(void *context);

static void attempted(void *context, const struct call_result *result)
{
	struct litter *litter = context;
	enum result_kind kind = result->kind;
	if (kind == RESULT_OK || kind == RESULT_REFUSED || kind == RESULT_MOVED ||
	    litter->tries >= MOST_TRIES)
		forget(litter);
	else
		timer_start(&litter->timer, clock_backoff(litter->tries, SECOND, HOUR), attempt, litter);
}

static void attempt(void *context)
{
	struct litter *litter = context;
	autofree char *key = chat_key(litter->route);
	long long wait = chat_busy_for(key);
	if (wait) {
		timer_start(&litter->timer, wait, attempt, litter);
		return;
	}
	untried -= !litter->tries++;
	enum action_kind kind = json_true(litter->route, "waiting") ? ACTION_UNREACT : ACTION_DELETE;
	errand_run((struct errand){kind, litter->route, litter_id(litter), .done = attempted,
	                           .context = litter});
}

void litter_clear(struct litter *litter)
{
	untried++;
	timer_start(&litter->timer, 0, attempt, litter);
}

static void inherit(char *path)
{
	struct litter *litter = xcalloc(sizeof *litter);
	*litter = (struct litter){.path = path, .lock = lock_open(path)};
	if (litter->lock >= 0 && !lock_try(litter->lock))
		close_indirect(&litter->lock);
	files += litter->lock >= 0;
	litter->route = litter->lock < 0 ? NULL : file_json(path);
	if (channel_named(record_channel(litter->route)))
		litter_clear(litter);
	else
		forget(litter);
}

void litter_inherit(void)
{
	autofree char *directory = home_path("state/previews");
	autostrings struct strings names = {0};
	if (!wiring.no_keep)
		directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++)
		inherit(format("%s/%s", directory, names.items[i]));
}

bool litter_due(void)
{
	return untried;
}
