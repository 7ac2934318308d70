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
#include "workspace/workspace.h"

#define DRIVER_GRACE (7 * SECOND) /* longer than the driver gives its sandbox to end */

struct driver_process {
	char *workspace;
	struct child *child; /* or NULL */
	char *config;        /* all that it was started with; a change calls for a restart */
	char *generation;
	int generation_fd;
	struct turn *turn; /* or NULL */
	cJSON *last_message;
	bool owner_present;            /* in that message's chat, so a question can be asked there */
	struct background *background; /* or NULL */
	struct timer idle;
};

struct driver_process *driver_process_new(const char *workspace)
{
	struct driver_process *driver = xcalloc(sizeof *driver);
	driver->workspace = xstrdup(workspace);
	return driver;
}

void driver_process_free(struct driver_process *driver)
{
	free(driver->workspace);
	free(driver->config);
	free(driver->generation);
	cJSON_Delete(driver->last_message);
	free(driver);
}

enum driver_state driver_process_state(const struct driver_process *driver)
{
	if (!driver->child)
		return DRIVER_NOT_RUNNING;
	if (driver->child->ending)
		return DRIVER_ENDING;
	return driver->background ? DRIVER_BACKGROUND : DRIVER_RUNNING;
}

static char *current_config(const struct session *session)
{
	autofree char *models = json_print(setting("models"));
	autofree char *sandbox = json_print(setting("sandbox"));
	autofree char *mounts_path = workspace_state(session->workspace, "mounts.json");
	autofree char *mounts = file_text(mounts_path);
	return format("%s %s %s %s %s %s %d", session->provider, session->ref, models, sandbox,
	              mounts ? mounts : "", setting_text("approvals"),
	              workspace_is_shared(session->workspace));
}

bool driver_process_superseded(const struct driver_process *driver)
{
	autofree char *generation = generation_current(driver->workspace);
	return !text_equal(generation, driver->generation);
}

bool driver_process_reusable(const struct driver_process *driver, const struct session *session)
{
	autofree char *config = current_config(session);
	return !driver->child->ending && text_equal(config, driver->config) &&
	       !driver_process_superseded(driver) && !bound_files_changed(driver->workspace);
}

void driver_process_set_session(struct driver_process *driver, const struct session *session)
{
	replace(&driver->config, current_config(session));
}

void driver_process_set_chat(struct driver_process *driver, const cJSON *record, enum role role)
{
	cJSON_Delete(driver->last_message);
	driver->last_message = json_copy(record);
	driver->owner_present =
	    role == ROLE_OWNER && !json_get(record, "source") && !record_is_scripted(record);
}

static void on_idle_timeout(void *context)
{
	driver_process_end(context);
}

/* Background work gets as long as a turn does. A turn_timeout of 0 is no limit. */
static void restart_idle_timer(struct driver_process *driver)
{
	timer_stop(&driver->idle);
	if (driver->turn || !driver->child)
		return;
	long long limit = setting_count("models.%s_timeout", driver->background ? "turn" : "idle");
	if (limit || !driver->background)
		timer_start(&driver->idle, limit * SECOND, on_idle_timeout, driver);
}

void driver_process_set_turn(struct driver_process *driver, struct turn *turn)
{
	driver->turn = turn;
	restart_idle_timer(driver);
}

static void on_background(struct driver_process *driver, const cJSON *event)
{
	if (json_true(event, "lost"))
		background_lost(&driver->background);
	else if (!driver->turn || !turn_is_stopping(driver->turn)) /* what an abort ends is lost */
		background_update(&driver->background, json_get(event, "tasks"), driver->workspace,
		                  driver->last_message);
}

static void on_line(void *context, const char *line, size_t length)
{
	struct driver_process *driver = context;
	autojson cJSON *event = line ? json_parse(line, length, NULL) : NULL;
	if (json_is(event, "type", "question"))
		approval_ask(driver, event, driver->workspace, driver->last_message, driver->owner_present);
	else if (json_is(event, "type", "withdrawn"))
		approvals_cancel(driver, json_text(event, "id"));
	else if (json_is(event, "type", "background"))
		on_background(driver, event);
	else if (driver->turn && !json_true(event, "unprompted"))
		turn_on_event(driver->turn, event);
	else if (json_is(event, "type", "done") && driver->last_message)
		background_reply(json_text(event, "text"), driver->workspace, driver->last_message);
	restart_idle_timer(driver);
}

static void on_exited(void *context, struct child *child)
{
	struct driver_process *driver = context;
	autofree char *reason = child_complaint(child);
	driver->child = NULL;
	close_indirect(&driver->generation_fd);
	timer_stop(&driver->idle);
	approvals_cancel(driver, NULL);
	background_lost(&driver->background);
	if (driver->turn)
		turn_on_driver_exit(driver->turn, reason);
	else
		lanes_schedule();
}

bool driver_process_start(struct driver_process *driver, const struct session *session, int lock)
{
	autofree char *path = provider_driver(session->provider);
	autofree char *workspace = format("CLAW_WORKSPACE=%s", driver->workspace);
	generation_advance(driver->workspace);
	replace(&driver->generation, generation_current(driver->workspace));
	driver_process_set_session(driver, session);
	/* It inherits the lock, so if we die in a turn, no other starts until its agent has ended. */
	driver->child = child_start(&(struct child_plan){.argv = (char *[]){path, NULL},
	                                                 .variables = (char *[]){workspace, NULL},
	                                                 .keep_fd = lock,
	                                                 .grace = DRIVER_GRACE,
	                                                 .line = on_line,
	                                                 .exited = on_exited,
	                                                 .context = driver});
	if (driver->child)
		driver->generation_fd = generation_hold(driver->workspace);
	return driver->child;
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
