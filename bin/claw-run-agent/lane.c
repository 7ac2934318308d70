#include "lane.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "command_job.h"
#include "listen.h"
#include "store/settings/settings.h"
#include "turn.h"
#include "workspace/generation.h"
#include "workspace/workspace.h"

#define SETTLED_IN 200 /* a runner that lives for one turn need not watch for handovers */

static TAILQ_HEAD(, lane) lanes = TAILQ_HEAD_INITIALIZER(lanes); /* longest unserved first */
static struct timer scheduling, settling_in;
static void (*when_closed)(void);

static void schedule(void *context);

void lanes_reconsider(void)
{
	if (!scheduling.running)
		timer_start(&scheduling, 0, schedule, NULL);
}

struct lane *lane_find(const char *workspace)
{
	struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link)
		if (text_equal(lane->seat.warm.workspace, workspace))
			break;
	return lane;
}

static void end_superseded_drivers(void)
{
	struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link)
		if (!lane->seat.turn && lane->seat.warm.driver && warm_superseded(&lane->seat.warm))
			warm_end(&lane->seat.warm);
}

static void follow_handovers(void *context)
{
	generation_watch(end_superseded_drivers);
}

/* Hundreds of lanes may be waiting for their turn, and must not hold a descriptor each. */
static void close_unused_lock(struct lane *lane)
{
	if (!lane->seat.turn && !lane->seat.warm.driver && !lane->awaiting_lock)
		close_indirect(&lane->seat.warm.lock);
}

static void vacated(void *context)
{
	struct lane *lane = context;
	lane->idle_since = clock_steady();
	close_unused_lock(lane);
	lanes_reconsider();
}

static bool is_main(const struct lane *lane)
{
	return text_equal(lane->seat.warm.workspace, WORKSPACE_MAIN);
}

/* An agent that is being ended takes a turn's place, or slow ones would pile up. */
static bool has_room(void)
{
	long long running = 0, limit = setting_count("models.parallel");
	const struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link)
		running += lane->seat.turn || (lane->seat.warm.driver && lane->seat.warm.driver->ending);
	return !limit || running < limit;
}

/* A sentence that was tried as a command joins the line late, and takes its place by arrival. */
static void insert_in_order(struct lane *lane, struct items *line, struct item *item)
{
	if (item->order >= lane->newest) {
		lane->newest = item->order;
		STAILQ_INSERT_TAIL(line, item, link);
		return;
	}
	struct item *before = NULL;
	for (struct item *it = STAILQ_FIRST(line); it && it->order < item->order;
	     it = STAILQ_NEXT(it, link))
		before = it;
	if (before)
		STAILQ_INSERT_AFTER(line, before, item, link);
	else
		STAILQ_INSERT_HEAD(line, item, link);
}

void lane_add(const char *workspace, struct item *item)
{
	struct lane *lane = lane_find(workspace);
	if (!lane) {
		lane = xcalloc(sizeof *lane);
		lane->seat = (struct seat){.warm = {.workspace = xstrdup(workspace), .lock = -1},
		                           .vacated = {vacated, lane}};
		listen_to_driver(&lane->seat);
		STAILQ_INIT(&lane->people);
		STAILQ_INIT(&lane->background);
		TAILQ_INSERT_TAIL(&lanes, lane, link);
		timer_start(&settling_in, SETTLED_IN, follow_handovers, NULL);
	}
	struct items *line = json_get(item->record, "source") ? &lane->background : &lane->people;
	waiters_add(&lane->waiters, item->record);
	if (lane->seat.turn || lane->seat.waiting_count || !has_room())
		item_rest(item);
	insert_in_order(lane, line, item);
	lane->seat.waiting_count++;
	lanes_reconsider();
}

static void lock_acquired(void *context)
{
	((struct lane *)context)->awaiting_lock = false;
	schedule(NULL);
}

static bool take_lock(struct lane *lane)
{
	if (lane->seat.warm.lock < 0) {
		autofree char *path = workspace_state(lane->seat.warm.workspace, "lock");
		if ((lane->seat.warm.lock = lock_open(path)) < 0) {
			log_warn("cannot open %s: %s; trying again", path, strerror(errno));
			timer_start(&lane->wake, SECOND, schedule, NULL);
			return false;
		}
	}
	if (lock_try(lane->seat.warm.lock))
		return true;
	lane->awaiting_lock = true;
	lock_await(lane->seat.warm.lock, lock_acquired, lane);
	return false;
}

static struct items *next_line(struct lane *lane)
{
	return STAILQ_EMPTY(&lane->people) ? &lane->background : &lane->people;
}

static void start_next(struct lane *lane)
{
	if (!take_lock(lane))
		return;
	struct items *line = next_line(lane);
	struct item *item = STAILQ_FIRST(line);
	STAILQ_REMOVE_HEAD(line, link);
	enum claim claim = item_claim(item, true);
	if (claim == CLAIM_LATER) {
		STAILQ_INSERT_HEAD(line, item, link);
		timer_start(&lane->wake, SECOND, schedule, NULL);
		return;
	}
	lane->seat.waiting_count--;
	TAILQ_REMOVE(&lanes, lane, link);
	TAILQ_INSERT_TAIL(&lanes, lane, link);
	if (claim == CLAIM_OURS) {
		waiters_remove(&lane->waiters, item->record);
		turn_start(&lane->seat, item);
	}
}

/* However many guests are busy, the owner is not kept waiting. */
static bool may_start(struct lane *lane, bool room)
{
	return lane->seat.waiting_count && !when_closed && (room || is_main(lane)) &&
	       !commands_precede(lane->seat.warm.workspace, STAILQ_FIRST(next_line(lane)));
}

static bool is_free(const struct lane *lane)
{
	return !lane->seat.turn && !lane->awaiting_lock && !lane->wake.running;
}

void lane_catch_up(struct lane *lane)
{
	while (is_free(lane) && may_start(lane, has_room()))
		start_next(lane);
	lanes_reconsider();
}

static void retire(struct lane *lane)
{
	TAILQ_REMOVE(&lanes, lane, link);
	waiters_free(&lane->waiters);
	warm_free(&lane->seat.warm);
	free(lane);
}

/* Whether `a` should lose its agent before `b`: those with background work go last. */
static bool goes_before(const struct lane *a, const struct lane *b)
{
	if (!a->seat.warm.background != !b->seat.warm.background)
		return !a->seat.warm.background;
	if (a->seat.warm.background && is_main(a) != is_main(b))
		return is_main(b);
	return a->idle_since < b->idle_since;
}

/* One is enough: when it has gone, the lanes are scheduled again. */
static void end_surplus_agent(void)
{
	long long idle = 0, limit = setting_count("models.idle_agents");
	struct lane *lane, *first = NULL;
	TAILQ_FOREACH (lane, &lanes, link) {
		if (lane->seat.turn || !lane->seat.warm.driver || lane->seat.warm.driver->ending)
			continue;
		idle++;
		if (!first || goes_before(lane, first))
			first = lane;
	}
	if (first && limit && idle > limit)
		warm_end(&first->seat.warm);
}

static void schedule(void *context)
{
	end_surplus_agent();
	bool busy = commands_running(), room = has_room();
	for (struct lane *lane = TAILQ_FIRST(&lanes), *next; lane; lane = next) {
		next = TAILQ_NEXT(lane, link);
		busy |= lane->seat.turn || lane->seat.warm.driver;
		if (!is_free(lane))
			continue;
		if (may_start(lane, room)) {
			start_next(lane);
			close_unused_lock(lane);
			lanes_reconsider();
			return;
		}
		lock_release(lane->seat.warm.lock);
		close_unused_lock(lane);
		if (!lane->seat.waiting_count && !lane->seat.warm.driver)
			retire(lane);
	}
	if (when_closed && !busy)
		when_closed();
}

void lanes_close(void (*closed)(void))
{
	when_closed = closed;
	struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link) {
		if (lane->seat.turn)
			turn_stop(lane->seat.turn, STOP_SHUTDOWN);
		else
			warm_end(&lane->seat.warm);
	}
	lanes_reconsider();
}
