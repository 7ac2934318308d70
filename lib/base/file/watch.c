#include "base/file/watch.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/loop.h"

/* Listing a directory at each change is quadratic, so listings get at most 1/10 of the time. */
#define RELIST_RATIO 10

struct watch {
	int id; /* -1 once its directory has been removed */
	char *path;
	watch_fn *changed;
	void *context;
	long long next_relist_at;
	struct timer relist;
	struct watch *next;
};

static struct watch *watches;
static int events = -1;

static void subscribe(struct watch *watch)
{
	if (!directory_make(watch->path) || (watch->id = platform_events_add(events, watch->path)) < 0)
		die(EX_TEMPFAIL, "cannot watch %s: %s", watch->path, strerror(errno));
}

static void relist(void *context)
{
	struct watch *watch = context;
	long long began = clock_steady();
	if (watch->id < 0 || !file_exists(watch->path))
		subscribe(watch);
	watch->changed(watch->context, NULL, true);
	watch->next_relist_at = began + (clock_steady() - began) * RELIST_RATIO;
}

static void dispatch(const struct platform_event *event)
{
	for (struct watch *watch = watches; watch; watch = watch->next) {
		if (event->watch != watch->id && event->watch >= 0)
			continue;
		if (event->removed)
			watch->id = -1;
		if (event->name)
			watch->changed(watch->context, event->name, event->finished);
		else if (!watch->relist.running)
			timer_start(&watch->relist, watch->next_relist_at - clock_steady(), relist, watch);
	}
}

static void read_events(void *context, short ready)
{
	platform_events_read(events, dispatch);
}

int watch_descriptor(void)
{
	return platform_events_can_pass() ? events : -1;
}

void watch_resume(int descriptor)
{
	events = descriptor;
}

void watch_directory(const char *path, watch_fn *changed, void *context)
{
	if (!watches) {
		if (events < 0 && (events = platform_events_open()) < 0)
			die(EX_TEMPFAIL, "cannot watch directories: %s", strerror(errno));
		loop_watch(events, POLLIN, read_events, NULL);
		loop_unref(events);
	}
	struct watch *watch = xcalloc(sizeof *watch);
	*watch = (struct watch){
	    .path = xstrdup(path), .changed = changed, .context = context, .next = watches};
	watches = watch;
	subscribe(watch);
}
