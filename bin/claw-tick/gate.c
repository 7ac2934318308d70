#include "gate.h"

#include "base/file/file.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "workspace/workspace.h"

#define GATES_AT_ONCE 8
#define TIMEOUT (5 * MINUTE)
#define CANNOT_EXECUTE 126 /* the shell's statuses from here up are not the command's own */

static struct gate {
	struct child *child;
	gate_fn *done;
	void *context;
	bool sandboxed;
} gates[GATES_AT_ONCE];

static bool stopping;

bool gate_exists(const struct task *task)
{
	return json_get(task->fields, "gate") || json_get(task->fields, "sandbox_gate");
}

static struct gate *free_slot(void)
{
	for (size_t i = 0; i < GATES_AT_ONCE; i++)
		if (!gates[i].child)
			return &gates[i];
	return NULL;
}

/* Shared workspaces get only half of the slots, so that guests cannot hold up the owner's tasks. */
bool gate_has_room(const char *workspace)
{
	size_t busy = 0;
	for (size_t i = 0; i < GATES_AT_ONCE; i++)
		busy += gates[i].child != NULL;
	return busy < GATES_AT_ONCE / (workspace_is_shared(workspace) ? 2 : 1);
}

static void on_exited(void *context, struct child *child)
{
	struct gate *gate = context;
	gate->child = NULL;
	bool failed = child->timed_out || child->overflowed || child->status >= CANNOT_EXECUTE ||
	              (gate->sandboxed && (child->status == EX_CONFIG || child->status == EX_TEMPFAIL));
	autofree char *text =
	    failed ? child_failure(child)
	           : text_trim(text_from_bytes(buf_text(&child->output), child->output.length));
	enum gate_result result = failed ? GATE_FAILED : child->status ? GATE_DECLINED : GATE_PASSED;
	gate->done(gate->context, stopping && result != GATE_PASSED ? GATE_STOPPED : result, text);
}

void gate_start(const struct task *task, gate_fn *done, void *context)
{
	const char *confined = json_string(task->fields, "sandbox_gate");
	autostrings struct strings argv = {0};
	if (confined) {
		strings_take(&argv, program_path("bin/claw-sandbox"));
		strings_add(&argv, "-w", task->workspace);
	}
	strings_add(&argv, "/bin/sh", "-c", confined ? confined : json_text(task->fields, "gate"));
	/* It starts in the home directory, as under cron, and never where the agent can write. */
	autofree char *home = path_expand("~/");

	struct gate *gate = free_slot();
	*gate = (struct gate){.done = done, .context = context, .sandboxed = confined};
	gate->child = child_start(&(struct child_plan){.argv = argv.items,
	                                               .directory = file_exists(home) ? home : "/",
	                                               .exited = on_exited,
	                                               .context = gate});
	if (!gate->child) {
		done(context, GATE_FAILED, strerror(errno));
		return;
	}
	writer_close(&gate->child->input);
	child_end_after(gate->child, TIMEOUT);
}

void gates_stop(void)
{
	stopping = true;
	for (size_t i = 0; i < GATES_AT_ONCE; i++)
		if (gates[i].child)
			child_end(gates[i].child);
}
