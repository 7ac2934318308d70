#include "consult.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "turn_command.h"
#include "workspace/conversation.h"
#include "workspace/session.h"

#define QUOTED_UNITS 30000

/* In a code block, an agent's words cannot pass for claw's or the owner's. */
static void add_quoted(struct buf *out, const char *heading, const char *text)
{
	autofree char *block = text_quote(text, QUOTED_UNITS);
	buf_paragraph(out, heading);
	buf_paragraph(out, block);
}

void consult_add_context(struct buf *context, const cJSON *record, const char *workspace)
{
	autofree char *topic = session_topic(record);
	struct session own = conversation_session(workspace, topic);
	autojson cJSON *info = session_info(&own);
	session_free(&own);
	buf_paragraph(context, "[claw] Another agent works on these files, and you are asked for one "
	                       "answer, which it will hear too. Change nothing.");
	if (json_string(info, "last"))
		add_quoted(context, "Its last answer was:", json_string(info, "last"));
}

char *consult_path(const cJSON *record, const char *workspace)
{
	autofree char *topic = session_topic(record);
	return conversation_path(workspace, topic, "consulted", "");
}

void consult_keep(const cJSON *record, const struct grant *grant, const char *answer)
{
	struct turn_command command = turn_command_read(record, grant->role);
	if (!*command.consulted)
		return;
	autofree char *path = consult_path(record, grant->workspace);
	autofree char *earlier = file_text(path), *heading = format("%s was asked:", command.consulted);
	autobuf struct buf text = {0};
	buf_puts(&text, earlier ? earlier : "");
	add_quoted(&text, heading, command.text);
	add_quoted(&text, "It answered:", answer);
	if (!file_replace(path, secret_mask(text.data), FILE_SYNCED))
		log_warn("cannot write %s: %s", path, strerror(errno));
}
