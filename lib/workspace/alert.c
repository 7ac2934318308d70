/* Tells the owner of trouble in a workspace when there is no message to answer with it. */
#include "workspace/workspace.h"

#include "access/alert.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/process/clock.h"
#include "base/text/text.h"
#include "store/queue/queue.h"

void workspace_alert(const char *name, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *trouble = vformat(template, values);
	va_end(values);
	log_warn("in the workspace %s, %s", name, trouble);

	/* The same trouble recurs at each turn, so a marker file records that it was sent. */
	autofree char *sent = workspace_state(name, "alerts");
	autofree char *digest = text_digest("%s", trouble), *marker = format("%s/%s", sent, digest);
	directory_prune(sent, (struct quota){.age = DAY});
	if (file_exists(marker))
		return;
	autofree char *valid = text_from_bytes(trouble, strlen(trouble));
	autofree char *quote = text_code_block(valid); /* the agent may have chosen a name in it */
	autofree char *text = format("Trouble in the workspace `%s`:\n\n%s", name, quote);
	autojson cJSON *alert = alert_new(NULL, text);
	autofree char *queue = alert ? queue_outgoing(alert) : NULL;
	if (alert && queue_put(queue, alert))
		file_create(marker, "", 0, FILE_UNSYNCED);
}
