#include "turn_step.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/process/program.h"
#include "outcome.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#include <errno.h>

#define STEP_TIMEOUT (10 * MINUTE)

struct turn_step turn_step_new(const char *workspace, const cJSON *record, void *context)
{
	autofree char *project = workspace_state(workspace, PROJECT_FILE);
	bool wanted = file_exists(project);
	return (struct turn_step){
	    .workspace = wanted ? workspace : NULL,
	    .address = wanted && !record_is_scripted(record) ? record_reply(record, "") : NULL,
	    .context = context};
}

static void add_changed(cJSON *details, const cJSON *changed)
{
	const cJSON *earlier = json_get(details, "changed");
	cJSON *all = cJSON_IsArray(earlier) ? json_copy(earlier) : cJSON_CreateArray();
	json_each (path, changed)
		if (!json_has(earlier, path->valuestring))
			cJSON_AddItemToArray(all, json_copy(path));
	json_set(details, "changed", all);
}

static void on_exited(void *context, struct child *child)
{
	struct turn_step *step = context;
	autojson cJSON *printed = json_parse(buf_text(&child->output), child->output.length, NULL);
	if (step->details && !child->status)
		add_changed(step->details, json_get(printed, "changed"));
	if (json_string(printed, "message") && step->address) {
		cJSON *reply = record_reply(step->address, json_string(printed, "message"));
		json_set_string(reply, "inReplyTo", json_string(step->address, "inReplyTo"));
		json_set(reply, "buttons", json_copy(json_get(printed, "buttons")));
		send_message(reply);
	}
	if (child->status && (child->timed_out || !child->ending)) {
		autofree char *why = child_failure(child);
		workspace_alert(step->workspace, "claw cannot keep track of the project's changes: %s",
		                why);
	}
	step->child = NULL;
	step->done(step->context);
}

void turn_step_run(struct turn_step *step, const char *when, callback *done)
{
	step->done = done;
	if (step->workspace) {
		autofree char *script = program_path("libexec/claw/project-turn"),
		              *root = program_path(".");
		autofree char *workspace = format("CLAW_WORKSPACE=%s", step->workspace);
		autofree char *prefix = format("CLAW_PREFIX=%s", root);
		step->child =
		    child_start(&(struct child_plan){.argv = (char *[]){script, (char *)when, NULL},
		                                     .variables = (char *[]){workspace, prefix, NULL},
		                                     .exited = on_exited,
		                                     .context = step});
		if (!step->child)
			log_warn("cannot run %s: %s", script, strerror(errno));
	}
	if (step->child)
		child_end_after(step->child, STEP_TIMEOUT);
	else
		done(step->context);
}
