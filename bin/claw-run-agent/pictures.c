#include "pictures.h"

#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "lane.h"

#define ATTACH_TIMEOUT MINUTE

struct job {
	cJSON *reply;
	void (*done)(void *context, cJSON *reply);
	void *context;
};

static int pending;

static void add_problems(cJSON *reply, const char *problems)
{
	autofree char *block = text_code_block(problems);
	autofree char *text =
	    format("%s\n\nNot every picture could be sent:\n\n%s", record_message(reply), block);
	json_set_string(reply, "message", text);
}

static void on_exited(void *context, struct child *child)
{
	autofree struct job *job = context;
	autojson cJSON *result = json_parse(buf_text(&child->output), child->output.length, NULL);
	autofree char *failure = result ? NULL : child_failure(child);
	const char *problems = result ? json_string(result, "problems") : failure;
	json_set(job->reply, "files", json_copy(json_get(result, "files")));
	if (problems)
		add_problems(job->reply, problems);
	pending--;
	job->done(job->context, job->reply);
	lanes_schedule(); /* the runner may be waiting to exit */
}

void pictures_attach(cJSON *reply, const char *workspace, void (*done)(void *context, cJSON *reply),
                     void *context)
{
	const char *text = record_message(reply), *channel = record_channel(reply);
	if (!strstr(text, "![") || text_equal(channel, CHANNEL_CLI)) { /* a terminal has the path */
		done(context, reply);
		return;
	}
	autofree char *program = program_path("libexec/claw/attach-pictures");
	struct job *job = xmalloc(sizeof *job);
	*job = (struct job){reply, done, context};
	struct child *child = child_start(&(struct child_plan){
	    .argv = (char *[]){program, "--", (char *)workspace, (char *)channel, NULL},
	    .exited = on_exited,
	    .context = job});
	if (!child) {
		add_problems(reply, strerror(errno));
		free(job);
		done(context, reply);
		return;
	}
	pending++;
	writer_add(&child->input, text, strlen(text));
	writer_close(&child->input);
	child_end_after(child, ATTACH_TIMEOUT);
}

bool pictures_pending(void)
{
	return pending;
}
