#include "channel/transcribe.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/settings.h"

#define TRANSCRIPT_UNITS 500000

struct transcription {
	transcribed *done;
	void *context;
};

static void exited(void *context, struct child *child)
{
	autofree struct transcription *job = context;
	autofree char *all = text_trim(text_from_bytes(buf_text(&child->output), child->output.length));
	autofree char *text = text_clip(all, TRANSCRIPT_UNITS);
	autofree char *complaint = child_failure(child);
	const char *error = child->ending && !child->overflowed ? "it outlasted transcribe_timeout"
	                    : child->ending || child->status    ? "the command failed; see claw logs"
	                    : !*text                            ? "no words were heard"
	                                                        : NULL;
	if (error) /* its stderr may hold an API key, so it is only logged */
		log_warn("no transcript: %s", complaint);
	job->done(job->context, error ? NULL : text, error);
}

static char *shell_line(const char *command)
{
	autofree char *line = text_trim(xstrdup(command));
	bool takes_path = strstr(line, "$1") || strstr(line, "${1") || strstr(line, "$@");
	return format("%s%s", line, takes_path ? "" : " \"$1\"");
}

void transcribe(const char *path, struct child **child, transcribed *done, void *context)
{
	const char *command = setting_text("transcribe");
	if (!command || text_blank(command)) {
		done(context, NULL, "claw's transcribe setting names no command");
		return;
	}
	autofree char *line = shell_line(command);
	autofree char *directory = path_parent(path);
	autostrings struct strings to_remove = settings_secret_variables();
	struct transcription *job = xcalloc(sizeof *job);
	*job = (struct transcription){.done = done, .context = context};
	*child = child_start(&(struct child_plan){
	    .argv = (char *[]){"/bin/sh", "-c", line, "transcribe", (char *)path, NULL},
	    .variables = to_remove.items,
	    .directory = directory,
	    .exited = exited,
	    .context = job});
	if (!*child) {
		done(context, NULL, strerror(errno));
		free(job);
		return;
	}
	writer_close(&(*child)->input);
	child_end_after(*child, setting_count("transcribe_timeout") * SECOND);
}
