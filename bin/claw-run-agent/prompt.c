#include "prompt.h"

#include "base/file/file.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "consult.h"
#include "store/record/attribution.h"
#include "store/record/chat_command.h"
#include "store/settings/settings.h"
#include "turn_command.h"
#include "upload.h"
#include "workspace/beneath.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#define STALE_AFTER (2 * MINUTE) /* then the agent is told when a message was written */

/* Files in the workspace's state, in which word is left for the agent's next turn. */
static const struct {
	const char *file, *heading; /* with no file, it is the conversation's consult_path */
} notes[] = {
    {"shell-output", "Since your last turn the owner has run this in your workspace:"},
    {"notes", "[claw] Since your last turn:"},
    {NULL,
     "[claw] Since your last turn the owner has consulted another agent, and read its answer."},
};

static char *note_path(size_t i, const cJSON *record, const char *workspace)
{
	return notes[i].file ? workspace_state(workspace, notes[i].file)
	                     : consult_path(record, workspace);
}

static void add_file_line(struct buf *text, const cJSON *file, const char *saved)
{
	const char *original =
	    json_string(file, json_get(file, "originalName") ? "originalName" : "name");
	buf_printf(text, "[Attached%s: %s (%s)",
	           json_true(file, "quoted") ? " to the quoted message" : "", saved,
	           json_text(file, "type"));
	if (original && !text_equal(original, path_base(saved))) {
		autofree char *name = attribution_name(original);
		buf_printf(text, ", sent as %s", name);
	}
	buf_puts(text, "]\n");
}

static void add_files(struct buf *text, cJSON *prompt, const cJSON *record, const char *workspace)
{
	cJSON *images = cJSON_CreateArray();
	json_each (file, json_get(record, "files")) {
		autofree char *saved = upload_save(workspace, file);
		if (saved)
			add_file_line(text, file, saved);
		else if (errno == ENOENT && !file_exists(json_text(file, "path")))
			buf_puts(text, "[An attached file is missing.]\n");
		else
			json_set_string(prompt, "uploadError", beneath_error(errno));
		if (text_starts(json_text(file, "type"), "image/"))
			cJSON_AddItemToArray(images, json_make("{path: %s, type: %s}", json_text(file, "path"),
			                                       json_text(file, "type")));
	}
	json_set(prompt, "images", images);
}

static void add_text(cJSON *prompt, const cJSON *record, const struct grant *grant)
{
	autobuf struct buf text = {0};
	attribution_add_quote(&text, record);
	buf_puts(&text, text.length ? "\n" : "");
	if (json_first(json_get(record, "files")))
		add_files(&text, prompt, record, grant->workspace);
	autobuf struct buf words = {0};
	const char *after_command = turn_command_read(record, grant->role).text;
	attribution_add_words(&words, record, after_command ? after_command : record_message(record));
	buf_puts(&text, buf_text(&words));
	json_set_string(prompt, "text", text.data);
}

cJSON *prompt_new(const cJSON *record, const struct grant *grant, const struct agent_choice *agent)
{
	struct chat_command command = {0};
	bool is_command =
	    grant->role == ROLE_OWNER && chat_command_read(record, &command) && !command.ambiguous;
	bool compacts = is_command && text_equal(command.name, "compact");
	cJSON *prompt =
	    json_make("{type: %s, model: %s, effort: %s, approvals: %s}",
	              compacts ? "compact" : "prompt", agent->model, agent->effort, agent->approvals);
	json_set(prompt, "written", json_copy(json_get(record, "timestamp")));
	if (compacts)
		json_set_string(prompt, "text", command.text);
	else
		add_text(prompt, record, grant);
	/* A reply that quotes someone is no command: Claude Code would act on the quote's @paths. */
	if (compacts || (is_command && json_is(prompt, "text", record_message(record))))
		json_set(prompt, "command", cJSON_CreateTrue());
	if (!compacts && json_true(prompt, "command") && command.for_agent)
		json_set_string(prompt, "text", strchr(record_message(record), '/') + 1);
	return prompt;
}

static void add_local_time(struct buf *context, long long when)
{
	char text[80] = "";
	struct tm local;
	if (localtime_r(&(time_t){(time_t)(when / SECOND)}, &local))
		strftime(text, sizeof text, "%A %Y-%m-%d %H:%M %z", &local);
	buf_puts(context, text);
}

/* "In 20 minutes" counts from then, if the message has waited for claw or for its turn. */
static void add_age(struct buf *context, const cJSON *record)
{
	long long written = json_integer(record, "timestamp");
	if (written <= 0 || clock_now() - written < STALE_AFTER)
		return;
	autofree char *age = clock_span(clock_now() - written);
	buf_printf(context, " This message was written %s ago, on ", age);
	add_local_time(context, written);
	buf_puts(context, ".");
}

static void add_situation(struct buf *context, const cJSON *record, const struct grant *grant)
{
	const char *zone = setting_text("timezone"), *source = json_string(record, "source");
	buf_puts(context, "[claw] Local time: ");
	add_local_time(context, clock_now());
	buf_printf(context, "%s%s. Channel: %s.", zone ? " " : "", zone ? zone : "",
	           record_channel(record));
	add_age(context, record);
	autofree char *name = attribution_name(json_string(record, "sender"));
	if (source)
		buf_printf(
		    context,
		    " This is a %s, not a live message. If there is nothing to tell, answer only NO_REPLY.",
		    text_equal(source, "inject") ? "script's prompt" : source);
	else if (json_true(record, "group") || grant->role != ROLE_OWNER)
		buf_printf(context, " Speaking%s: %s, %s.", json_true(record, "group") ? " in a group" : "",
		           name, grant->role == ROLE_OWNER ? "your owner" : "a guest");
}

static void add_memory(struct buf *context, const char *memory, cJSON *info)
{
	autofree char *digest = text_digest("%s", memory);
	if (!json_is(info, "persona", digest))
		buf_paragraph(context, memory);
	json_set_string(info, "persona", digest);
}

void prompt_resend_memory(cJSON *info)
{
	json_set(info, "persona", NULL);
}

static void add_notes(struct buf *context, const cJSON *record, const char *workspace)
{
	for (size_t i = 0; i < COUNT(notes); i++) {
		autofree char *path = note_path(i, record, workspace), *text = file_text(path);
		if (!text)
			continue;
		buf_paragraph(context, notes[i].heading);
		buf_paragraph(context, text);
	}
}

void prompt_add_context(cJSON *prompt, const cJSON *record, const struct grant *grant,
                        const struct session *session, cJSON *info)
{
	const char *workspace = session->workspace;
	autofree char *memory = workspace_make(workspace) ? workspace_memory(workspace) : NULL;
	json_set_string(prompt, "memory", memory ? secret_mask(memory) : NULL);
	json_set_string(prompt, "session", session_id(session));
	/* Nothing may come before a command, and one such as /compact may drop the memory files. */
	if (json_true(prompt, "command")) {
		prompt_resend_memory(info);
		return;
	}
	autobuf struct buf context = {0};
	add_situation(&context, record, grant);
	add_memory(&context, json_text(prompt, "memory"), info);
	/* The notes are for the conversation, and unattended work may be in a session of its own. */
	if (*turn_command_read(record, grant->role).consulted)
		consult_add_context(&context, record, workspace);
	else if (!json_get(record, "source") && !json_true(record, "isolated"))
		add_notes(&context, record, workspace);
	json_set_string(prompt, "context", secret_mask(context.data));
}

void prompt_delivered(const cJSON *prompt, const cJSON *record, const char *workspace)
{
	for (size_t i = 0; i < COUNT(notes); i++) {
		autofree char *path = note_path(i, record, workspace), *text = file_text(path);
		/* If more has come since, the file is kept for the next turn. */
		if (text && strstr(json_text(prompt, "context"), secret_mask(text)))
			unlink(path);
	}
}
