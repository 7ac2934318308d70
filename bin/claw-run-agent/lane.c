#include "lane.h"

#include "admission.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "command_job.h"
#include "driver_process.h"
#include "hold.h"
#include "pictures.h"
#include "store/settings/settings.h"
#include "store/stage/outbox.h"
#include "wait_notice.h"
#include "workspace/workspace.h"

struct lane {
	char *workspace;
	struct items people, unattended; /* the waiting messages; people go first */
	size_t waiting;
	unsigned long newest; /* the highest `order` of any that was added */
	struct wait_notices notices;
	int lock; /* or -1; locked for a turn, and kept open while a driver shares it */
	bool awaiting_lock;
	struct timer retry;
	struct turn *turn; /* or NULL */
	TAILQ_ENTRY(lane) link;
};

static TAILQ_HEAD(, lane) lanes = TAILQ_HEAD_INITIALIZER(lanes); /* least recently served first */
static int exit_status = -1;                                     /* until lanes_close */
static void (*when_idle)(void);                                  /* or NULL, until lanes_finish */

static void schedule(void *context);

void lanes_schedule(void)
{
	static struct timer timer;
	if (!timer.running)
		timer_start(&timer, 0, schedule, NULL);
}

static struct lane *find_lane(const char *workspace)
{
	struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link)
		if (text_equal(lane->workspace, workspace))
			break;
	return lane;
}

/* A driver that is being ended counts as a turn, or those that end slowly would pile up. */
static bool below_parallel_limit(void)
{
	long long running = idle_drivers_ending(NULL), limit = setting_count("models.parallel");
	const struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link)
		running += lane->turn != NULL;
	return !limit || running < limit;
}

static struct lane *new_lane(const char *workspace)
{
	struct lane *lane = xcalloc(sizeof *lane);
	*lane = (struct lane){.workspace = xstrdup(workspace), .lock = -1};
	STAILQ_INIT(&lane->people);
	STAILQ_INIT(&lane->unattended);
	TAILQ_INSERT_TAIL(&lanes, lane, link);
	return lane;
}

static void free_lane(struct lane *lane)
{
	TAILQ_REMOVE(&lanes, lane, link);
	wait_notices_free(&lane->notices);
	free(lane->workspace);
	free(lane);
}

/* A sentence that was first tried as a command is added late, but keeps its place by arrival. */
static void insert_in_order(struct lane *lane, struct items *queue, struct item *item)
{
	if (item->order >= lane->newest) {
		lane->newest = item->order;
		STAILQ_INSERT_TAIL(queue, item, link);
		return;
	}
	struct item *before = NULL;
	for (struct item *it = STAILQ_FIRST(queue); it && it->order < item->order;
	     it = STAILQ_NEXT(it, link))
		before = it;
	if (before)
		STAILQ_INSERT_AFTER(queue, before, item, link);
	else
		STAILQ_INSERT_HEAD(queue, item, link);
}

void lane_add(const char *workspace, struct item *item)
{
	struct lane *lane = find_lane(workspace);
	if (!lane)
		lane = new_lane(workspace);
	struct items *queue = json_get(item->record, "source") ? &lane->unattended : &lane->people;
	wait_notices_add(&lane->notices, item->record);
	if (!lane->turn && STAILQ_EMPTY(&lane->people))
		explain_terminal_wait(workspace, item->record);
	hold_check(item, workspace);
	if (json_true(item->record, "first"))
		STAILQ_INSERT_HEAD(&lane->people, item, link);
	else
		insert_in_order(lane, queue, item);
	if (item->held || lane->turn || lane->waiting || !below_parallel_limit())
		item_unload(item);
	lane->waiting++;
	lanes_schedule();
}

size_t lane_waiting(const char *workspace)
{
	const struct lane *lane = find_lane(workspace);
	return lane ? lane->waiting : 0;
}

struct item *lane_find(const char *workspace, const char *id)
{
	const struct lane *lane = find_lane(workspace);
	struct item *item = lane ? STAILQ_FIRST(&lane->people) : NULL;
	while (item && !text_equal(item->id, id))
		item = STAILQ_NEXT(item, link);
	return item;
}

struct item **lane_items(const char *workspace)
{
	const struct lane *lane = find_lane(workspace);
	struct item **items = xcalloc((lane_waiting(workspace) + 1) * sizeof(struct item *)),
	            **end = items;
	if (!lane)
		return items;
	struct item *item;
	STAILQ_FOREACH (item, &lane->people, link)
		*end++ = item;
	STAILQ_FOREACH (item, &lane->unattended, link)
		*end++ = item;
	return items;
}

void lanes_each_waiting(waiting_fn *each, void *context)
{
	const struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link) {
		autofree struct item **items = lane_items(lane->workspace);
		for (size_t i = 0; items[i]; i++)
			each(items[i], lane->workspace, context);
	}
}

static struct items *queue_with(struct lane *lane, const struct item *item)
{
	struct item *person = STAILQ_FIRST(&lane->people);
	while (person && person != item)
		person = STAILQ_NEXT(person, link);
	return person ? &lane->people : &lane->unattended;
}

void lane_remove(const char *workspace, struct item *item)
{
	struct lane *lane = find_lane(workspace);
	struct items *queue = queue_with(lane, item);
	STAILQ_REMOVE(queue, item, item, link);
	item_set_held(item, NOT_HELD);
	lane->waiting--;
	wait_notices_remove(&lane->notices, item->record);
	lanes_schedule();
}

struct turn *lanes_find_turn(const char *digest)
{
	const struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link) {
		autofree char *its =
		    turn_record(lane->turn) ? record_digest(turn_record(lane->turn)) : NULL;
		if (text_equal(its, digest))
			return lane->turn;
	}
	return NULL;
}

struct turn *lane_running(const char *workspace)
{
	const struct lane *lane = find_lane(workspace);
	return lane ? lane->turn : NULL;
}

static void on_lock_acquired(void *context)
{
	((struct lane *)context)->awaiting_lock = false;
	schedule(NULL);
}

static bool take_lock(struct lane *lane)
{
	if (lane->lock < 0) {
		autofree char *path = workspace_state(lane->workspace, "lock");
		if ((lane->lock = lock_open(path)) < 0) {
			log_warn("cannot open %s: %s; trying again", path, strerror(errno));
			timer_start(&lane->retry, SECOND, schedule, NULL);
			return false;
		}
	}
	if (lock_try(lane->lock))
		return true;
	lane->awaiting_lock = true;
	lock_await(lane->lock, on_lock_acquired, lane);
	return false;
}

/* Hundreds of lanes may be waiting, and must not hold a descriptor each. */
static void close_unused_lock(struct lane *lane)
{
	if (!driver_process_exists(lane->workspace) && !lane->awaiting_lock)
		close_indirect(&lane->lock);
}

static struct item *first_not_held(const struct items *queue)
{
	struct item *item = STAILQ_FIRST(queue);
	while (item && item->held)
		item = STAILQ_NEXT(item, link);
	return item;
}

static struct item *next_item(const struct lane *lane)
{
	struct item *person = first_not_held(&lane->people);
	return person ? person : first_not_held(&lane->unattended);
}

static void start_next_turn(struct lane *lane)
{
	if (!take_lock(lane))
		return;
	struct item *item = next_item(lane);
	struct items *queue = queue_with(lane, item);
	STAILQ_REMOVE(queue, item, item, link);
	enum claim claim = item_claim(item, true);
	if (claim == CLAIM_LATER) {
		STAILQ_INSERT_HEAD(queue, item, link);
		timer_start(&lane->retry, SECOND, schedule, NULL);
		return;
	}
	lane->waiting--;
	TAILQ_REMOVE(&lanes, lane, link);
	TAILQ_INSERT_TAIL(&lanes, lane, link);
	if (claim != CLAIM_OURS)
		return;
	wait_notices_remove(&lane->notices, item->record);
	struct turn_options options = {0};
	if (admit_turn(item, lane->workspace, &options)) {
		lane->turn = turn_new(item, &options, lane->lock);
		turn_start(lane->turn);
	}
	agent_choice_free(&options.agent);
	free(options.fallback_for);
}

void lane_turn_ended(const char *workspace)
{
	struct lane *lane = find_lane(workspace);
	lane->turn = NULL;
	lock_release(lane->lock);
	close_unused_lock(lane);
	lanes_schedule();
}

void lane_driver_ended(const char *workspace)
{
	close_unused_lock(find_lane(workspace));
	lanes_schedule();
}

static bool is_idle(const struct lane *lane)
{
	return !lane->turn && !lane->awaiting_lock && !lane->retry.running;
}

/* Other workspaces do not count toward main's limit, so busy guests cannot delay the owner. */
static bool is_exempt(const struct lane *lane)
{
	return text_equal(lane->workspace, WORKSPACE_MAIN) &&
	       idle_drivers_ending(WORKSPACE_MAIN) < setting_count("models.parallel");
}

/* A command of the owner's may be waiting for a turn, and would otherwise never end. */
bool lanes_finishing(void)
{
	return when_idle && !command_jobs_own_running();
}

static bool may_start(struct lane *lane, bool below_limit)
{
	const struct item *next = next_item(lane);
	return next && exit_status < 0 && !lanes_finishing() && (below_limit || is_exempt(lane)) &&
	       !command_jobs_block(lane->workspace, next);
}

struct turn *lane_turn(const char *workspace)
{
	struct lane *lane = find_lane(workspace);
	if (!lane)
		return NULL;
	while (is_idle(lane) && may_start(lane, below_parallel_limit()))
		start_next_turn(lane);
	lanes_schedule();
	return lane->turn;
}

static bool anything_runs(void)
{
	const struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link)
		if (lane->turn)
			return true;
	return command_jobs_running() || pictures_pending();
}

bool lanes_at_rest(void)
{
	return TAILQ_EMPTY(&lanes) && !anything_runs();
}

/* Starts one turn at most, and then comes again, so that the loop is served in between. */
static void schedule(void *context)
{
	if (exit_status >= 0) /* each time, as a turn that is stopped early leaves its driver idle */
		idle_drivers_end();
	idle_drivers_evict();
	bool busy = command_jobs_running() || pictures_pending();
	bool below_limit = below_parallel_limit();
	for (struct lane *lane = TAILQ_FIRST(&lanes), *next; lane; lane = next) {
		next = TAILQ_NEXT(lane, link);
		busy |= driver_process_exists(lane->workspace);
		if (!is_idle(lane))
			continue;
		if (may_start(lane, below_limit)) {
			start_next_turn(lane);
			close_unused_lock(lane);
			lanes_schedule();
			return;
		}
		lock_release(lane->lock);
		close_unused_lock(lane);
		if (!lane->waiting && !driver_process_exists(lane->workspace))
			free_lane(lane);
	}
	if (exit_status >= 0 && !busy)
		outbox_close(exit_status);
	else if (exit_status < 0 && when_idle && !anything_runs())
		when_idle();
}

void lanes_finish(void (*idle)(void))
{
	when_idle = idle;
	lanes_schedule();
}

void lanes_close(int status)
{
	if (exit_status < 0)
		exit_status = status;
	struct lane *lane;
	TAILQ_FOREACH (lane, &lanes, link)
		if (lane->turn)
			turn_shut_down(lane->turn);
	lanes_schedule();
}
