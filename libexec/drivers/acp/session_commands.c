#include "session_commands.h"

#include "base/log.h"
#include "base/text/text.h"
#include "connection.h"
#include "driver/agent.h"
#include "driver/driver.h"
#include "driver/provider.h"
#include "workspace/workspace.h"

#define EXPORT_TIMEOUT MINUTE

static char *id;
static bool importing;
static struct buf exported;

static void on_changed(void *context, struct child *child)
{
	autofree char *reason = child_failure(child);
	if (child->status && (importing || !strcasestr(reason, "not found")))
		driver_fail("other", "cannot change the agent's sessions: %s", reason);
	else
		driver_done(importing ? id : "");
}

static void run_in_sandbox(const char *key, const char *operand)
{
	autostrings struct strings argv = {0};
	strings_add(&argv, agent_program());
	acp_add_arguments(&argv, key);
	strings_add(&argv, operand);
	driver_launch_with_input((struct child_plan){.argv = argv.items, .exited = on_changed},
	                         buf_text(&exported), exported.length);
}

static void on_exported(void *context, struct child *child)
{
	autofree char *reason = child_failure(child);
	buf_add(&exported, buf_text(&child->output), child->output.length);
	if (child->status || child->ending)
		driver_fail("session", "cannot export the session %s: %s", id, reason);
	else
		run_in_sandbox("import_arguments", NULL);
}

static void import(void)
{
	if (workspace_is_shared(driver_workspace())) {
		driver_fail("other", NO_IMPORT_WHEN_SHARED);
		return;
	}
	autostrings struct strings argv = {0}, variables = owner_assignments();
	strings_add(&argv, agent_program());
	acp_add_arguments(&argv, "export_arguments");
	strings_add(&argv, id);
	/* Not in a project, whose settings could make it run commands on the host. */
	struct child *child = child_start(&(struct child_plan){
	    .argv = argv.items, .variables = variables.items, .directory = "/", .exited = on_exported});
	if (!child) {
		driver_fail("missing", "cannot run %s: %s", argv.items[0], strerror(errno));
		return;
	}
	writer_close(&child->input);
	child_end_after(child, EXPORT_TIMEOUT);
}

bool session_commands_serve(const cJSON *request)
{
	const char *type = json_text(request, "type");
	if (!text_in(type, "import sessions delete"))
		return false;
	replace(&id, xstrdup(json_text(request, "session")));
	importing = text_equal(type, "import");
	if (importing && json_get(agent_manifest, "export_arguments") &&
	    json_get(agent_manifest, "import_arguments"))
		import();
	else if (!text_equal(type, "delete"))
		die(EX_UNAVAILABLE, "%s cannot hand over a session that was begun outside claw",
		    agent_title());
	else if (json_get(agent_manifest, "delete_arguments"))
		run_in_sandbox("delete_arguments", id);
	else
		return false;
	return true;
}
