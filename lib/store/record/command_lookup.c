#include "store/record/command_lookup.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

#include <unistd.h>

#define HEADER_BYTES 1024

/* Line 2 is the usage, which may go on in indented lines. The line after that is the summary. */
static const char *summary_in(const struct strings *lines)
{
	size_t i = 2;
	while (i < lines->count && text_starts(lines->items[i], "#  "))
		i++;
	bool found = i < lines->count &&
	             strncasecmp(lines->items[1], "# usage:", strlen("# usage:")) == 0 &&
	             text_starts(lines->items[i], "# ");
	return found ? lines->items[i] + 2 : "Your own command";
}

/* The rest of the line that starts with `label`, or NULL. */
static const char *field_in(const struct strings *lines, const char *label)
{
	for (size_t i = 0; i < lines->count; i++)
		if (strncasecmp(lines->items[i], label, strlen(label)) == 0)
			return text_trim(lines->items[i] + strlen(label));
	return NULL;
}

cJSON *command_read(const char *directory, const char *name)
{
	autofree char *file = format("%s/%s", directory, name), *path = program_find(file, NULL);
	if (!path || strchr(name, '/') || *name == '!') /* no file may open the shell to guests */
		return NULL;
	char bytes[HEADER_BYTES];
	autoclose int fd = file_open_regular(path);
	ssize_t length = fd < 0 ? 0 : read(fd, bytes, sizeof bytes);
	autofree char *header = text_from_bytes(bytes, length > 0 ? (size_t)length : 0);
	autostrings struct strings lines = {0};
	strings_split(&lines, header, "\r\n");
	return json_make("{name: %s, path: %s, summary: %s, group: %s, aliasOf: %s, guests: %p}", name,
	                 path, summary_in(&lines), field_in(&lines, "# Group:"),
	                 field_in(&lines, "# Alias of:"),
	                 cJSON_CreateBool(strings_have(&lines, "# Guests may use it.")));
}

char *command_fault(const char *path)
{
	char start[HEADER_BYTES] = "";
	autoclose int fd = file_open_regular(path);
	if (fd < 0 || read(fd, start, sizeof start - 1) < 0)
		return NULL;
	bool has_cr = text_starts(start, "#!") && start[strcspn(start, "\r\n")] == '\r';
	if (!has_cr && !text_starts(start, UTF8_BOM) && !text_starts(start, "\xFF\xFE"))
		return NULL;
	return format("commands/%s was saved with %s, which spoils its #! line; save it as plain UTF-8 "
	              "with Unix line ends",
	              path_base(path), has_cr ? "CRLF" : "a byte order mark");
}

/* From the variable, which home_open also sets, so that `claw help` needs no usable home. */
static char *own_directory(void)
{
	return format("%s/commands", getenv("CLAW_HOME"));
}

cJSON *command_find(const char *name)
{
	static const char *const aliases[][2] = {
	    {"start", "help"}, {"clear reset", "new"}, {"stop cancel", "abort"}};
	autofree char *own = own_directory(), *shipped = program_path("libexec/claw/commands");
	cJSON *command = command_read(own, name);
	for (size_t i = 0; !command && i < COUNT(aliases); i++)
		if (text_in(name, aliases[i][0]))
			return command_find(aliases[i][1]);
	return command ? command : command_read(shipped, name);
}

bool command_is(const char *name, const char *wanted)
{
	autojson cJSON *command = command_find(name);
	return json_is(command, "name", wanted);
}

cJSON *command_menu(void)
{
	autofree char *own = own_directory(), *shipped = program_path("libexec/claw/commands");
	autostrings struct strings names = {0};
	directory_list(shipped, &names);
	directory_list(own, &names);
	cJSON *menu = cJSON_CreateObject();
	for (size_t i = 0; i < names.count; i++)
		json_set(menu, names.items[i], command_find(names.items[i]));
	return menu;
}
