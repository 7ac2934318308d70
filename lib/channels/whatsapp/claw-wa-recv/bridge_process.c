#include "bridge_process.h"

#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"

static bool running;
static callback *on_ready;
static void (*on_ended)(const char *why, bool fatal);

/* The bridge prints lines of the form LEVEL TEXT. */
static void on_line(void *context, const char *line, size_t length)
{
	autofree char *level = xstrndup(line ? line : "", length);
	char *text = strchr(level, ' ');
	if (!text)
		return;
	*text++ = '\0';
	if (text_equal(level, "ready"))
		on_ready(NULL);
	else
		log_in(NULL, text_equal(level, "warn") ? LOG_WARN : LOG_INFO, "%s", text);
}

static void exited(void *context, struct child *child)
{
	bool fatal = child->status == EX_CONFIG;
	autofree char *complaint = child_failure(child);
	autofree char *why = fatal ? text_trim(xstrdup(buf_text(&child->errors)))
	                           : format(BRIDGE_ENDED ": %s", complaint);
	running = false;
	on_ended(why, fatal);
}

/* The bridge exits when its stdin closes, so it ends with us even if we are killed. */
void bridge_process_start(callback *ready, void (*ended)(const char *why, bool fatal))
{
	autofree char *program = program_path("libexec/claw/channels/whatsapp/bridge/run");
	on_ready = ready;
	on_ended = ended;
	running = child_start(
	    &(struct child_plan){.argv = (char *[]){program, NULL}, .line = on_line, .exited = exited});
	if (running)
		return;
	autofree char *why = format("cannot run %s: %s", program, strerror(errno));
	ended(why, false);
}

bool bridge_process_running(void)
{
	return running;
}
