#include "channel/transcribe.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/settings.h"

#define TRANSCRIPT_UNITS 500000

struct listening {
	struct child *child;
	struct timer deadline;
	transcribed *done;
	void *context;
};

static void give_up(void *context)
{
	child_end(((struct listening *)context)->child);
}

static void exited(void *context, struct child *child)
{
	autofree struct listening *listening = context;
	autofree char *all = text_trim(text_from_bytes(buf_text(&child->output), child->output.length));
	autofree char *text = text_clip(all, TRANSCRIPT_UNITS);
	autofree char *complaint = child_complaint(child);
	const char *trouble = child->ending && !child->overflowed ? "it outlasted transcribe_timeout"
	                      : child->ending || child->status    ? "the command failed; see claw logs"
	                      : !*text                            ? "no words were heard"
	                                                          : NULL;
	timer_stop(&listening->deadline);
	if (trouble) /* its stderr may hold a key, so that goes to no chat */
		log_warn("no transcript: %s", complaint);
	listening->done(listening->context, trouble ? NULL : text, trouble);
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
	struct listening *listening = xcalloc(sizeof *listening);
	*listening = (struct listening){.done = done, .context = context};
	*child = listening->child = child_start(&(struct child_plan){
	    .argv = (char *[]){"/bin/sh", "-c", line, "transcribe", (char *)path, NULL},
	    .variables = to_remove.items,
	    .directory = directory,
	    .exited = exited,
	    .context = listening});
	if (!listening->child) {
		done(context, NULL, strerror(errno));
		free(listening);
		return;
	}
	writer_close(&listening->child->input);
	long long seconds = setting_count("transcribe_timeout");
	if (seconds)
		timer_start(&listening->deadline, seconds * SECOND, give_up, listening);
}
