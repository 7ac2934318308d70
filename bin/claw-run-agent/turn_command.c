#include "turn_command.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "store/record/chat_command.h"
#include "store/settings/home.h"
#include "store/settings/schema.h"

#include <stdio.h>

static struct turn_command read_consult(const char *text)
{
	size_t length = strcspn(text, TEXT_SPACE ":,");
	autofree char *provider = text_lower(xstrndup(text, length)), *known = schema_providers();
	struct turn_command command = {.text = text + length + strspn(text + length, TEXT_SPACE ":,")};
	if (!length || !text_in(provider, known) || !*command.text)
		return (struct turn_command){0};
	snprintf(command.consulted, sizeof command.consulted, "%s", provider);
	return command;
}

struct turn_command turn_command_read(const cJSON *record, enum role role)
{
	struct chat_command command;
	if (!chat_command_read(record, &command) || command.for_agent || !*command.text ||
	    !text_in(command.name, role == ROLE_OWNER ? "new consult" : "new"))
		return (struct turn_command){0};
	autofree char *users_own = home_path("commands/%s", command.name);
	if (file_exists(users_own))
		return (struct turn_command){0};
	return text_equal(command.name, "new")
	           ? (struct turn_command){.text = command.text, .starts_afresh = true}
	           : read_consult(command.text);
}
