#include "turn_command.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "store/record/chat_command.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"
#include "store/settings/schema.h"

#include <stdio.h>

static struct turn_command read_consult(const char *text)
{
	size_t length = strcspn(text, TEXT_SPACE ":,");
	autofree char *provider = schema_provider(text, length), *known = schema_providers();
	struct turn_command command = {.text = text + length + strspn(text + length, TEXT_SPACE ":,")};
	if (!length || !text_in(provider, known) || !*command.text)
		return (struct turn_command){0};
	snprintf(command.consulted, sizeof command.consulted, "%s", provider);
	return command;
}

/* Even as a caption or an edit: taken for plain words, it would have the agent do the work. */
static bool is_plan(const cJSON *record, struct chat_command *command)
{
	bool marked_by_script = /* a receiver marks a caption in the same way */
	    json_is(record, "kind", "prompt") &&
	    !manifest_find(CHANNEL_MANIFESTS, record_channel(record));
	return chat_command_parse(record_message(record), command) &&
	       text_equal(command->name, "plan") && !marked_by_script &&
	       !json_true(record, "forwarded") && !json_get(record, "source");
}

struct turn_command turn_command_read(const cJSON *record, enum role role)
{
	struct chat_command command;
	bool plans = is_plan(record, &command);
	if (!(plans || chat_command_read(record, &command)) || command.for_agent || !*command.text ||
	    !text_in(command.name, role == ROLE_OWNER ? "new consult plan" : "new"))
		return (struct turn_command){0};
	autofree char *users_own = home_path("commands/%s", command.name);
	if (file_exists(users_own))
		return (struct turn_command){0};
	if (plans)
		return (struct turn_command){.text = command.text, .plans = true};
	return text_equal(command.name, "new")
	           ? (struct turn_command){.text = command.text, .starts_afresh = true}
	           : read_consult(command.text);
}
