#include "command_job.h"

#include "access/policy.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "command_job_private.h"
#include "hold.h"
#include "lane.h"
#include "outcome.h"
#include "pin.h"
#include "store/record/command_lookup.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

#define GUESTS_AT_ONCE 8
#define NOT_A_COMMAND 100 /* an ambiguous command exits with this if the text is for the agent */

static TAILQ_HEAD(, job) jobs = TAILQ_HEAD_INITIALIZER(jobs);
static bool closing;

static void launch_ready(void *context);

static void schedule(void)
{
	static struct timer timer;
	timer_start(&timer, 0, launch_ready, NULL);
	lanes_schedule();
}

static void free_job(struct job *job)
{
	TAILQ_REMOVE(&jobs, job, link);
	timer_stop(&job->timer);
	free(job->path);
	free(job);
	schedule();
}

static void refresh_grant(struct job *job)
{
	struct grant now = policy_decide(job->item->record);
	if (now.role == job->grant.role)
		job->grant = now;
}

/* The commands that waited for a /workspace move too, so that they still precede later messages. */
static void follow_workspace(const struct job *finished)
{
	struct job *job;
	TAILQ_FOREACH (job, &jobs, link)
		if (!job->child)
			refresh_grant(job);
	pin_move_later(finished->item, finished->grant.workspace);
	pin_tell_of_waiting(finished->item, finished->grant.workspace);
}

static void on_exited(void *context, struct child *child)
{
	struct job *job = context;
	if (job->may_change_agent) /* only then, as it reads every held message */
		holds_review();
	if (job->may_change_workspace)
		follow_workspace(job);
	if (job->command.ambiguous && (child->status == NOT_A_COMMAND || (closing && child->status))) {
		item_unclaim(job->item);
		lane_add(job->grant.workspace, job->item);
	} else {
		outcome_commit(job->item, job_outcome(job), NULL, NULL);
	}
	free_job(job);
}

static void stop_blocking(void *context)
{
	struct job *job = context;
	job->blocking = false;
	child_end_after(job->child, setting_count("models.turn_timeout") * SECOND);
	schedule();
}

static void launch(struct job *job)
{
	refresh_grant(job);
	if (job->may_change_workspace)
		pin_waiting(job->item);
	if (job_spawn(job, on_exited))
		timer_start(&job->timer, job->longest_block, stop_blocking, job);
	else
		free_job(job);
}

/* A /workspace rebinds its chat a moment before it ends, and then affects both workspaces. */
static bool affects(const struct job *job, const char *workspace)
{
	if (text_equal(job->grant.workspace, workspace))
		return true;
	if (!job->may_change_workspace)
		return false;
	struct grant now = policy_decide(job->item->record);
	return text_equal(now.workspace, workspace);
}

bool command_jobs_block(const char *workspace, const struct item *item)
{
	const struct job *job;
	TAILQ_FOREACH (job, &jobs, link)
		if (job->blocking && job->item->order < item->order && affects(job, workspace))
			return true;
	return false;
}

static void launch_ready(void *context)
{
	int guests = 0;
	struct job *job, *next;
	TAILQ_FOREACH (job, &jobs, link)
		guests += job->child && job->grant.role == ROLE_GUEST;
	for (job = TAILQ_FIRST(&jobs); job; job = next) {
		next = TAILQ_NEXT(job, link);
		bool guest = job->grant.role == ROLE_GUEST;
		if (!job->child && closing) {
			outcome_interrupted(job->item, "claw was stopped before this could run.");
			free_job(job);
		} else if (!job->child && (!guest || guests < GUESTS_AT_ONCE) &&
		           !command_jobs_block(job->grant.workspace, job->item)) {
			guests += guest;
			launch(job);
		}
	}
}

/* Finds its program, and notes all that the runner must know of particular commands. */
static void identify(struct job *job)
{
	const char *name = job->command.name;
	autojson cJSON *file = command_find(name);
	autofree char *shipped = program_path("libexec/claw/commands/");
	job->is_shell = text_starts(name, COMMAND_SHELL);
	job->path =
	    job->is_shell ? program_path("libexec/claw/run-shell") : xstrdup(json_text(file, "path"));
	bool is_shipped = text_starts(job->path, shipped), has_words = *job->command.text;
	job->is_side_question = text_equal(name, "btw");
	job->may_change_workspace = has_words && text_equal(name, "workspace");
	job->may_change_agent =
	    is_shipped ? has_words && text_in(name, "model provider workspace") : !job->is_shell;
	if (job->is_side_question) /* it affects nothing, and waits for a model */
		job->longest_block = 0;
	else if (is_shipped) /* it affects the next message, and ends soon unless it clones a project */
		job->longest_block = text_equal(name, "workspace") ? HOUR : MINUTE;
	else /* the owner's own may run for hours */
		job->longest_block = job->is_shell ? 300 : 3 * SECOND;
}

void command_job_start(struct item *item, const struct grant *grant)
{
	struct job *job = xcalloc(sizeof *job);
	*job = (struct job){.item = item, .grant = *grant, .blocking = true};
	chat_command_read(item->record, &job->command);
	identify(job);
	TAILQ_INSERT_TAIL(&jobs, job, link);
	schedule();
}

static bool end_job(const struct job *job)
{
	if (job->child)
		child_end(job->child);
	return job->child;
}

size_t command_jobs_end_shells(const char *workspace)
{
	launch_ready(NULL); /* the shell command may have arrived just now, and not started yet */
	size_t ended = 0;
	struct job *job;
	TAILQ_FOREACH (job, &jobs, link)
		if (job->is_shell && text_equal(job->grant.workspace, workspace))
			ended += end_job(job);
	return ended;
}

size_t command_jobs_end_side_questions(const cJSON *command)
{
	launch_ready(NULL);
	size_t ended = 0;
	struct job *job;
	TAILQ_FOREACH (job, &jobs, link)
		if (job->is_side_question && record_same_chat(command, job->item->record))
			ended += end_job(job);
	return ended;
}

bool command_jobs_running(void)
{
	return !TAILQ_EMPTY(&jobs);
}

bool command_jobs_own_running(void)
{
	autofree char *own = home_path("commands/");
	const struct job *job;
	TAILQ_FOREACH (job, &jobs, link)
		if (!job->blocking && text_starts(job->path, own))
			return true;
	return false;
}

void command_jobs_close(void)
{
	closing = true;
	struct job *job;
	TAILQ_FOREACH (job, &jobs, link)
		end_job(job);
	schedule();
}
