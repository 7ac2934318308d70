/* What a command is given, and the reply that is made of what it prints. */
#include "base/process/program.h"
#include "base/text/text.h"
#include "command_job_private.h"
#include "handover.h"
#include "hold.h"
#include "store/record/command_lookup.h"
#include "store/settings/settings.h"

#define GRACE (7 * SECOND) /* longer than a sandbox needs to end */

/* What a command says of its own misuse is for whoever sent it. Other errors are for the owner. */
static const char *complaint_for(const struct job *job, int status, const char *why)
{
	bool for_sender = status == EX_USAGE || status == EX_NOINPUT || status == EX_NOPERM ||
	                  (job->grant.role == ROLE_OWNER && !job->is_side_question);
	return for_sender ? why : error_hide_from_guests(job->item->record, why);
}

cJSON *job_outcome(const struct job *job)
{
	const struct child *child = job->child;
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
	} else if (failed && child->ending && job->is_side_question) {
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
	if (job->is_side_question)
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

bool job_spawn(struct job *job, void (*exited)(void *context, struct child *child))
{
	autostrings struct strings argv = {0};
	autostrings struct strings variables = {0};
	strings_add(&argv, job->path);
	if (job->is_shell) {
		strings_add(&argv, job->command.name, job->command.text);
	} else {
		strings_split(&argv, job->command.text, TEXT_SPACE);
		restore_hyphens(&argv);
	}
	add_variables(job, &variables);
	job->child = child_start(&(struct child_plan){.argv = argv.items,
	                                              .variables = variables.items,
	                                              .grace = GRACE,
	                                              .exited = exited,
	                                              .context = job});
	if (!job->child) {
		const char *cause = strerror(errno);
		autofree char *fault = command_fault(job->path);
		autofree char *why = format("The command cannot run: %s.", fault ? fault : cause);
		outcome_reply(job->item, "%s", complaint_for(job, EX_OSERR, why));
		return false;
	}
	autofree char *line = json_print(job->item->record);
	writer_line(&job->child->input, line);
	writer_close(&job->child->input);
	return true;
}
