#include "driver_process.h"

#include "approval.h"
#include "background.h"
#include "base/file/file.h"
#include "base/process/child.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "lane.h"
#include "store/settings/settings.h"
#include "turn.h"
#include "workspace/bound_files.h"
#include "workspace/generation.h"
#include "workspace/mount_list.h"
#include "workspace/network_rules.h"
#include "workspace/workspace.h"

#define DRIVER_GRACE (7 * SECOND) /* longer than the driver gives its sandbox to end */
#define WATCH_DELAY 200 /* a runner that lives for one turn need not watch for other runners */

struct driver_process {
	struct session session; /* the one that it has open, which names its conversation */
	bool isolated;          /* no other turn will use it */
	struct child *child;    /* NULL only while a turn is attached */
	char *config;           /* all else that it was started with; a change calls for a restart */
	char *id;               /* new at each start */
	bool read_only, started_read_only;
	char *generation;
	int generation_fd;
	struct turn *turn; /* or NULL */
	cJSON *last_message;
	bool owner_present;            /* in that message's chat, so a question can be asked there */
	struct background *background; /* or NULL */
	long long idle_since;
	struct timer idle;
	LIST_ENTRY(driver_process) link;
};

static LIST_HEAD(, driver_process) drivers;

static bool is_in(const struct driver_process *driver, const char *workspace)
{
	return text_equal(driver->session.workspace, workspace);
}

static struct driver_process *find_driver(const struct session *session)
{
	struct driver_process *driver;
	LIST_FOREACH (driver, &drivers, link)
		if (is_in(driver, session->workspace) &&
		    text_equal(driver->session.provider, session->provider) &&
		    text_equal(driver->session.topic, session->topic))
			break;
	return driver;
}

bool driver_process_has_background(const struct driver_process *driver)
{
	return driver->background;
}

bool driver_process_exists(const char *workspace)
{
	const struct driver_process *driver;
	LIST_FOREACH (driver, &drivers, link)
		if (is_in(driver, workspace))
			break;
	return driver;
}

static void free_driver(struct driver_process *driver)
{
	LIST_REMOVE(driver, link);
	session_free(&driver->session);
	free(driver->config);
	free(driver->id);
	free(driver->generation);
	cJSON_Delete(driver->last_message);
	free(driver);
}

/* The model, the effort and the approvals are not among it, as each prompt carries them. */
static char *current_config(const struct session *session)
{
	autojson cJSON *own = json_copy(setting("models.%s", session->provider));
	static const char *const per_prompt[] = {"model", "effort", "presets"};
	for (size_t i = 0; own && i < COUNT(per_prompt); i++)
		json_set(own, per_prompt[i], NULL);
	autofree char *mounts_path = workspace_state(session->workspace, MOUNTS_FILE);
	autofree char *mounts = file_text(mounts_path);
	autojson cJSON *config = json_make(
	    "{own: %p, env: %p, guestEnv: %p, connectors: %s, sandbox: %p, mounts: %s, shared: %d, "
	    "hostNetwork: %d}",
	    json_first(own) ? json_copy(own) : NULL, json_copy(setting("models.env")),
	    json_copy(setting("models.guest_env")), setting_text("models.connectors"),
	    json_copy(setting("sandbox")), mounts, workspace_is_shared(session->workspace),
	    network_is_hosts(session->workspace));
	return json_print(config);
}

/* Whether another process has started an agent in the workspace since, so ours has missed turns. */
static bool is_superseded(const struct driver_process *driver)
{
	autofree char *generation = generation_current(driver->session.workspace);
	return !text_equal(generation, driver->generation);
}

static bool is_outdated(const struct driver_process *driver)
{
	autofree char *config = current_config(&driver->session);
	return !text_equal(config, driver->config) || is_superseded(driver) ||
	       bound_files_changed(driver->session.workspace, driver->id);
}

static void end_superseded(void)
{
	struct driver_process *driver;
	LIST_FOREACH (driver, &drivers, link)
		if (!driver->turn && is_superseded(driver))
			driver_process_end(driver);
}

static void watch_generations(void *context)
{
	generation_watch(end_superseded);
}

void driver_process_set_session(struct driver_process *driver, const struct session *session)
{
	replace(&driver->session.ref, xstrdup(session->ref));
}

void driver_process_set_chat(struct driver_process *driver, const cJSON *record, enum role role)
{
	cJSON_Delete(driver->last_message);
	driver->last_message = json_copy(record);
	driver->owner_present = role == ROLE_OWNER && record_is_live(record);
}

static void on_idle_timeout(void *context)
{
	driver_process_end(context);
}

/* Background work gets as long as a turn does. A turn_timeout of 0 is no limit. */
static void start_idle_timer(struct driver_process *driver)
{
	timer_stop(&driver->idle);
	bool working = background_keeps_agent(driver->background);
	long long limit = setting_count("models.%s_timeout", working ? "turn" : "idle");
	if (driver->isolated && !driver->background)
		driver_process_end(driver);
	else if (limit || !working)
		timer_start(&driver->idle, limit * SECOND, on_idle_timeout, driver);
}

struct driver_process *driver_process_attach(const struct session *session, bool isolated,
                                             struct turn *turn)
{
	struct driver_process *driver = find_driver(session);
	if (!driver) {
		driver = xcalloc(sizeof *driver);
		driver->session = (struct session){xstrdup(session->workspace), xstrdup(session->provider),
		                                   xstrdup(session->topic), NULL};
		driver->isolated = isolated;
		LIST_INSERT_HEAD(&drivers, driver, link);
	}
	driver->turn = turn;
	driver->read_only = false;
	timer_stop(&driver->idle);
	return driver;
}

void driver_process_make_read_only(struct driver_process *driver)
{
	driver->read_only = true;
}

void driver_process_detach(struct driver_process *driver)
{
	driver->turn = NULL;
	driver->idle_since = clock_steady();
	if (driver->child)
		start_idle_timer(driver);
	else
		free_driver(driver);
}

static void on_background(struct driver_process *driver, const cJSON *event)
{
	if (json_true(event, "lost"))
		background_lost(&driver->background);
	else if (!driver->turn || !turn_is_stopping(driver->turn)) /* what an abort ends is lost */
		background_update(&driver->background, event, driver->session.workspace,
		                  driver->last_message);
}

static void on_line(void *context, const char *line, size_t length)
{
	struct driver_process *driver = context;
	autojson cJSON *event = line ? json_parse(line, length, NULL) : NULL;
	if (json_get(event, "retry") && workspace_is_shared(driver->session.workspace))
		json_set_string(event, "text", "Trying again"); /* the error is not for guests */
	if (json_is(event, "type", "question"))
		approval_ask(driver, event, driver->session.workspace, driver->last_message,
		             driver->owner_present, turn_session_info(driver->turn));
	else if (json_is(event, "type", "withdrawn"))
		approvals_cancel(driver, json_text(event, "id"));
	else if (json_is(event, "type", "background"))
		on_background(driver, event);
	else if (driver->turn && !json_true(event, "unprompted"))
		turn_on_event(driver->turn, event);
	else if (json_is(event, "type", "done") && driver->last_message)
		background_reply(json_text(event, "text"), driver->session.workspace, driver->last_message);
	if (!driver->turn)
		start_idle_timer(driver);
}

static void on_exited(void *context, struct child *child)
{
	struct driver_process *driver = context;
	autofree char *reason = child_failure(child);
	driver->child = NULL;
	close_indirect(&driver->generation_fd);
	bound_files_forget(driver->session.workspace, driver->id);
	timer_stop(&driver->idle);
	approvals_cancel(driver, NULL);
	background_lost(&driver->background);
	if (driver->turn) {
		turn_on_driver_exit(driver->turn, reason);
	} else {
		autofree char *workspace = xstrdup(driver->session.workspace);
		free_driver(driver);
		lane_driver_ended(workspace);
	}
}

/* A runner's agents in one workspace share a generation, so that none supersedes another. */
static void join_generation(struct driver_process *driver)
{
	const char *workspace = driver->session.workspace;
	const struct driver_process *other;
	LIST_FOREACH (other, &drivers, link)
		if (other->child && is_in(other, workspace) && !is_superseded(other))
			break;
	if (!other) {
		generation_advance(workspace);
		bound_files_forget(workspace, NULL);
	}
	replace(&driver->generation, generation_current(workspace));
}

static bool start(struct driver_process *driver, const struct session *session, int lock)
{
	static struct timer watch_timer;
	timer_start(&watch_timer, WATCH_DELAY, watch_generations, NULL);
	autofree char *path = provider_driver(session->provider);
	autofree char *workspace = format("CLAW_WORKSPACE=%s", driver->session.workspace);
	autofree char *provider = format("CLAW_PROVIDER=%s", session->provider);
	join_generation(driver);
	replace(&driver->config, current_config(session));
	replace(&driver->id, record_new_id());
	autofree char *id = format(DRIVER_ID_VARIABLE "=%s", driver->id);
	driver_process_set_session(driver, session);
	driver->started_read_only = driver->read_only;
	autojson cJSON *address = record_address(turn_record(driver->turn));
	autofree char *json = json_print(address), *chat = format(CONVERSATION_VARIABLE "=%s", json);
	char *variables[] = {
	    workspace, provider, id, chat, driver->read_only ? "CLAW_READ_ONLY=1" : NULL, NULL};
	/* It inherits the lock, so if we die in a turn, no other starts until its agent has ended. */
	driver->child = child_start(&(struct child_plan){.argv = (char *[]){path, NULL},
	                                                 .variables = variables,
	                                                 .keep_fd = lock,
	                                                 .grace = DRIVER_GRACE,
	                                                 .line = on_line,
	                                                 .exited = on_exited,
	                                                 .context = driver});
	if (driver->child)
		driver->generation_fd = generation_hold(driver->session.workspace);
	return driver->child;
}

/* None may keep access that the workspace has lost, or have the same session open. */
static void end_conflicting(const struct session *session)
{
	struct driver_process *other;
	LIST_FOREACH (other, &drivers, link) {
		if (other->turn || !is_in(other, session->workspace))
			continue;
		bool same_session = text_equal(other->session.provider, session->provider) &&
		                    text_equal(other->session.ref, session->ref);
		if (same_session || is_outdated(other))
			driver_process_end(other);
	}
}

enum readiness driver_process_prepare(struct driver_process *driver, const struct session *session,
                                      int lock)
{
	end_conflicting(session);
	if (!driver->child)
		return start(driver, session, lock) ? DRIVER_READY : DRIVER_CANNOT_START;
	if (!driver->child->ending && text_equal(session->ref, driver->session.ref) &&
	    driver->read_only == driver->started_read_only && !is_outdated(driver))
		return DRIVER_READY;
	driver_process_end(driver);
	return DRIVER_OUTDATED;
}

void driver_process_send(struct driver_process *driver, cJSON *request)
{
	autofree char *line = json_print(request);
	cJSON_Delete(request);
	if (driver->child)
		writer_line(&driver->child->input, line);
}

void driver_process_end(struct driver_process *driver)
{
	if (driver->child)
		child_end(driver->child);
}

int idle_drivers_ending(const char *workspace)
{
	int count = 0;
	const struct driver_process *driver;
	LIST_FOREACH (driver, &drivers, link)
		count += !driver->turn && driver->child->ending && (!workspace || is_in(driver, workspace));
	return count;
}

void idle_drivers_end(void)
{
	struct driver_process *driver;
	LIST_FOREACH (driver, &drivers, link)
		if (!driver->turn)
			driver_process_end(driver);
}

/* Those with background work are kept the longest, and main's longest of all. */
static int priority(const struct driver_process *driver)
{
	bool working = background_keeps_agent(driver->background);
	return working ? 1 + is_in(driver, WORKSPACE_MAIN) : 0;
}

void idle_drivers_evict(void)
{
	long long idle = 0, limit = setting_count("models.idle_agents");
	struct driver_process *driver, *first = NULL;
	LIST_FOREACH (driver, &drivers, link) {
		if (driver->turn || driver->child->ending)
			continue;
		idle++;
		if (!first || priority(driver) < priority(first) ||
		    (priority(driver) == priority(first) && driver->idle_since <= first->idle_since))
			first = driver;
	}
	if (first && limit && idle > limit)
		driver_process_end(first);
}
