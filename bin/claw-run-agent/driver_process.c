#include "driver_process.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "workspace/bound_files.h"
#include "workspace/generation.h"
#include "workspace/workspace.h"

#define DRIVER_GRACE (7 * SECOND) /* longer than it gives its sandbox */

static char *basis_now(const struct session *session)
{
	autofree char *models = json_print(setting("models"));
	autofree char *sandbox = json_print(setting("sandbox"));
	autofree char *mounts_path = workspace_state(session->workspace, "mounts.json");
	autofree char *mounts = file_text(mounts_path);
	return format("%s %s %s %s %s %s %d", session->provider, session->ref, models, sandbox,
	              mounts ? mounts : "", setting_text("approvals"),
	              workspace_is_shared(session->workspace));
}

bool warm_superseded(const struct warm *warm)
{
	autofree char *signature = generation_current(warm->workspace);
	return !text_equal(signature, warm->signature);
}

bool warm_fits(const struct warm *warm, const struct session *session)
{
	autofree char *basis = basis_now(session);
	return !warm->driver->ending && text_equal(basis, warm->basis) && !warm_superseded(warm) &&
	       !bound_files_changed(warm->workspace);
}

void warm_rebase(struct warm *warm, const struct session *session)
{
	replace(&warm->basis, basis_now(session));
}

static void hear(void *context, const char *line, size_t length)
{
	const struct warm *warm = context;
	autojson cJSON *event = line ? json_parse(line, length, NULL) : NULL;
	warm->heard(warm->context, event);
}

static void exited(void *context, struct child *driver)
{
	struct warm *warm = context;
	autofree char *complaint = child_complaint(driver);
	warm->driver = NULL;
	close_indirect(&warm->presence);
	timer_stop(&warm->idle);
	warm->gone(warm->context, complaint);
}

bool warm_start(struct warm *warm, const struct session *session)
{
	autofree char *path = provider_driver(session->provider);
	autofree char *workspace = format("CLAW_WORKSPACE=%s", warm->workspace);
	generation_advance(warm->workspace);
	replace(&warm->signature, generation_current(warm->workspace));
	warm_rebase(warm, session);
	/* It shares the lock: if we die in a turn, no other starts until it has ended its agent. */
	warm->driver = child_start(&(struct child_plan){.argv = (char *[]){path, NULL},
	                                                .variables = (char *[]){workspace, NULL},
	                                                .keep_fd = warm->lock,
	                                                .grace = DRIVER_GRACE,
	                                                .line = hear,
	                                                .exited = exited,
	                                                .context = warm});
	if (warm->driver)
		warm->presence = generation_hold(warm->workspace);
	return warm->driver;
}

void warm_tell(struct warm *warm, cJSON *request)
{
	autofree char *line = json_print(request);
	cJSON_Delete(request);
	if (warm->driver)
		writer_line(&warm->driver->input, line);
}

static void idle_too_long(void *context)
{
	warm_end(context);
}

void warm_rest(struct warm *warm)
{
	long long limit = setting_count("models.%s_timeout", warm->background ? "turn" : "idle");
	timer_stop(&warm->idle);
	if (warm->driver && (limit || !warm->background))
		timer_start(&warm->idle, limit * SECOND, idle_too_long, warm);
}

void warm_end(struct warm *warm)
{
	if (warm->driver)
		child_end(warm->driver);
}

void warm_free(struct warm *warm)
{
	close_indirect(&warm->lock);
	free(warm->workspace);
	free(warm->basis);
	free(warm->signature);
	cJSON_Delete(warm->route);
}
