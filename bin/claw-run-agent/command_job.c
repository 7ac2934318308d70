#include "command_job.h"

#include "access/policy.h"
#include "agent_choice.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "handover.h"
#include "hold.h"
#include "lane.h"
#include "outcome.h"
#include "pin.h"
#include "store/record/chat_command.h"
#include "store/record/command_lookup.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "workspace/session.h"

#define GUESTS_AT_ONCE 8
#define GRACE (7 * SECOND) /* longer than a sandbox needs to end */
#define NOT_A_COMMAND 100  /* an ambiguous command exits with this if the text is for the agent */

struct job {
	struct item *item;
	struct grant grant;
	struct chat_command command;
	char *path;
	struct child *child;
	bool blocking; /* later messages still wait for it */
	struct timer timer;
	TAILQ_ENTRY(job) link;
};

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

static bool is_side_question(const struct job *job)
{
	return text_equal(job->command.name, "btw");
}

static bool may_change_workspace(const struct job *job)
{
	return text_equal(job->command.name, "workspace") && *job->command.text;
}

static bool is_shipped(const struct job *job)
{
	autofree char *shipped = program_path("libexec/claw/commands/");
	return text_starts(job->path, shipped);
}

/* After such a command every held message is read again, which takes a while if there are many. */
static bool may_change_agent(const struct job *job)
{
	return !is_shipped(job) ||
	       (text_in(job->command.name, "model provider workspace") && *job->command.text);
}

/* What a command says of its own misuse is for whoever sent it. Other errors are for the owner. */
static const char *complaint_for(const struct job *job, int status, const char *why)
{
	bool for_sender = status == EX_USAGE || status == EX_NOINPUT || status == EX_NOPERM ||
	                  (job->grant.role == ROLE_OWNER && !is_side_question(job));
	return for_sender ? why : error_hide_from_guests(job->item->record, why);
}

static cJSON *outcome_of(const struct job *job, const struct child *child)
{
	autofree char *output = text_from_bytes(buf_text(&child->output), child->output.length);
	autojson cJSON *reply = json_parse(output, strlen(output), NULL);
	autobuf struct buf text = {0};
	if (json_string(reply, "message"))
		buf_puts(&text, json_string(reply, "message"));
	else if (!text_blank(output))
		buf_add(&text, output, strlen(output) - text_ends(output, "\n"));
	bool failed = child->status || child->overflowed || child->timed_out;
	if (child->timed_out) {
		autofree char *limit = clock_span(setting_count("models.turn_timeout") * SECOND);
		autofree char *late = format("It was stopped after %s (models.turn_timeout).", limit);
		buf_paragraph(&text, late);
	} else if (failed && child->ending && is_side_question(job)) {
		buf_paragraph(&text, "The side question was stopped.");
	} else if (failed) {
		autofree char *errors =
		    text_trim(text_from_bytes(buf_text(&child->errors), child->errors.length));
		autofree char *complaint = child_failure(child);
		const char *why = text_starts(errors, "claw: ") ? errors + strlen("claw: ") : complaint;
		buf_paragraph(&text, complaint_for(job, child->status, why));
	}
	const cJSON *files = json_get(reply, "files");
	cJSON *outcome =
	    record_outcome(job->item->record, text.length || files ? buf_text(&text) : "Done.");
	json_set(outcome, "files", json_copy(files));
	json_set(outcome, "buttons", json_copy(json_get(reply, "buttons")));
	json_set_string(outcome, "error", failed ? "command" : NULL);
	return outcome;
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
	if (may_change_agent(job))
		holds_review();
	if (may_change_workspace(job))
		follow_workspace(job);
	if (job->command.ambiguous && (child->status == NOT_A_COMMAND || (closing && child->status))) {
		item_unclaim(job->item);
		lane_add(job->grant.workspace, job->item);
	} else {
		outcome_commit(job->item, outcome_of(job, child), NULL, NULL);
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

static bool is_shell(const struct job *job)
{
	return text_starts(job->command.name, COMMAND_SHELL);
}

/* Shipped commands affect the next message, and end soon. The owner's own may run for hours. */
static long long longest_block(const struct job *job)
{
	if (is_side_question(job)) /* it affects nothing, and waits for a model */
		return 0;
	if (is_shipped(job))
		return text_equal(job->command.name, "workspace") ? HOUR : MINUTE; /* it may clone */
	return is_shell(job) ? 300 : 3 * SECOND;
}

/* While a fallback has the conversation, it is that one's session that knows the work. */
static void follow_fallback(const struct job *job, struct agent_choice *agent, char **topic)
{
	struct turn_options options = {.grant = job->grant, .agent = *agent};
	hold_fall_back(job->item->record, &options);
	struct session session = handover_session(job->item->record, &options);
	*agent = options.agent;
	replace(topic, xstrdup(session.topic));
	session_free(&session);
	free(options.fallback_for);
}

static void add_variables(const struct job *job, struct strings *variables)
{
	const cJSON *record = job->item->record;
	autofree char *prefix = program_path(".");
	autofree char *topic = session_topic(record);
	autochoice struct agent_choice agent = agent_choose(record, &job->grant);
	if (is_side_question(job))
		follow_fallback(job, &agent, &topic);
	const char *pairs[][2] = {
	    {"PREFIX", prefix},
	    {"WORKSPACE", job->grant.workspace},
	    {"CHANNEL", record_channel(record)},
	    {"CHAT", json_text(record, "chatId")},
	    {"THREAD", json_text(record, "threadId")},
	    {"TOPIC", topic ? topic : ""},
	    {"ROLE", job->grant.role == ROLE_OWNER ? "owner" : "guest"},
	    {"PROVIDER", agent.provider},
	    {"MODEL", agent.model ? agent.model : ""},
	    {"EFFORT", agent.effort ? agent.effort : ""},
	    {"APPROVALS", agent.approvals},
	    {"UNSURE", job->command.ambiguous ? "yes" : ""},
	};
	for (size_t i = 0; i < COUNT(pairs); i++)
		strings_take(variables, format("CLAW_%s=%s", pairs[i][0], pairs[i][1]));
}

/* A phone's keyboard turns the two hyphens of --model into a dash. */
static void restore_hyphens(struct strings *words)
{
	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];
		const char *name =
		    text_starts(word, "—") || text_starts(word, "–") ? word + strlen("—") : "";
		if (*name >= 'a' && *name <= 'z')
			replace(&words->items[i], format("--%s", name));
	}
}

static void launch(struct job *job)
{
	refresh_grant(job);
	if (may_change_workspace(job))
		pin_waiting(job->item);
	autostrings struct strings argv = {0};
	autostrings struct strings variables = {0};
	strings_add(&argv, job->path);
	if (is_shell(job)) {
		strings_add(&argv, job->command.name, job->command.text);
	} else {
		strings_split(&argv, job->command.text, TEXT_SPACE);
		restore_hyphens(&argv);
	}
	add_variables(job, &variables);
	job->child = child_start(&(struct child_plan){.argv = argv.items,
	                                              .variables = variables.items,
	                                              .grace = GRACE,
	                                              .exited = on_exited,
	                                              .context = job});
	if (!job->child) {
		const char *cause = strerror(errno);
		autofree char *fault = command_fault(job->path);
		autofree char *why = format("The command cannot run: %s.", fault ? fault : cause);
		outcome_reply(job->item, "%s", complaint_for(job, EX_OSERR, why));
		free_job(job);
		return;
	}
	autofree char *line = json_print(job->item->record);
	writer_line(&job->child->input, line);
	writer_close(&job->child->input);
	timer_start(&job->timer, longest_block(job), stop_blocking, job);
}

/* A /workspace rebinds its chat a moment before it ends, and then affects both workspaces. */
static bool affects(const struct job *job, const char *workspace)
{
	if (text_equal(job->grant.workspace, workspace))
		return true;
	if (!may_change_workspace(job))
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

void command_job_start(struct item *item, const struct grant *grant)
{
	struct job *job = xcalloc(sizeof *job);
	*job = (struct job){.item = item, .grant = *grant, .blocking = true};
	chat_command_read(item->record, &job->command);
	autojson cJSON *file = command_find(job->command.name);
	job->path =
	    is_shell(job) ? program_path("libexec/claw/run-shell") : xstrdup(json_text(file, "path"));
	TAILQ_INSERT_TAIL(&jobs, job, link);
	schedule();
}

size_t command_jobs_end_shells(const char *workspace)
{
	launch_ready(NULL); /* the shell command may have arrived just now, and not started yet */
	size_t ended = 0;
	struct job *job;
	TAILQ_FOREACH (job, &jobs, link) {
		if (job->child && is_shell(job) && text_equal(job->grant.workspace, workspace)) {
			child_end(job->child);
			ended++;
		}
	}
	return ended;
}

size_t command_jobs_end_side_questions(const cJSON *command)
{
	launch_ready(NULL);
	autofree char *chat = record_chat(command);
	size_t ended = 0;
	struct job *job;
	TAILQ_FOREACH (job, &jobs, link) {
		autofree char *its_chat = record_chat(job->item->record);
		if (job->child && is_side_question(job) && text_equal(chat, its_chat)) {
			child_end(job->child);
			ended++;
		}
	}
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
		if (job->child)
			child_end(job->child);
	schedule();
}
