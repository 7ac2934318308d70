#include "workspace/open_plan.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "store/question.h"
#include "workspace/conversation.h"

#include <errno.h>
#include <unistd.h>

static char *path_of(const char *workspace, const char *topic)
{
	return conversation_path(workspace, topic, "plans", "");
}

cJSON *open_plan_read(const char *workspace, const char *topic)
{
	autofree char *path = path_of(workspace, topic);
	return file_json(path);
}

void open_plan_save(const char *workspace, const char *topic, const cJSON *plan)
{
	autofree char *path = path_of(workspace, topic), *text = plan ? json_print(plan) : NULL;
	autojson cJSON *old = file_json(path);
	if (text_is_name(json_text(old, "id")))
		question_remove(json_text(old, "id"));
	if (!plan)
		unlink(path);
	else if (!file_replace(path, secret_mask(text), FILE_SYNCED))
		log_warn("cannot write %s: %s", path, strerror(errno));
}
