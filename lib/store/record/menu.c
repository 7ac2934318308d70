#include "store/record/menu.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/home.h"

#include <fcntl.h>
#include <unistd.h>

#define HEADER_BYTES 1024
#define SUMMARY_UNITS 80
#define NAME_MAX_BYTES 32 /* as Telegram and Discord have it */

static void read_header(cJSON *command, const char *path)
{
	char bytes[HEADER_BYTES];
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, bytes, sizeof bytes);
	autofree char *header = text_from_bytes(bytes, length > 0 ? (size_t)length : 0);
	autostrings struct strings lines = {0};
	strings_split(&lines, header, "\r\n");
	if (lines.count > 2 && text_starts(lines.items[1], "# usage:") &&
	    text_starts(lines.items[2], "# ")) {
		autofree char *summary = text_clip(lines.items[2] + 2, SUMMARY_UNITS);
		json_set_string(command, "summary", summary);
	}
	json_set(command, "guests", cJSON_CreateBool(strings_have(&lines, "# Guests may use it.")));
}

cJSON *command_find(const char *name)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
	if (!length || length > NAME_MAX_BYTES || name[length])
		return NULL;
	autofree char *file = home_or_shipped("commands", name);
	autofree char *path = program_find(file, NULL);
	if (!path)
		return NULL;
	cJSON *command = json_make("{name: %s, path: %s, summary: %s}", name, path, "Your own command");
	read_header(command, path);
	return command;
}

cJSON *command_menu(void)
{
	autofree char *own = home_path("commands");
	autofree char *shipped = program_path("libexec/claw/commands");
	autostrings struct strings names = {0};
	directory_list(shipped, &names);
	directory_list(own, &names);
	cJSON *menu = cJSON_CreateArray();
	for (size_t i = 0; i < names.count; i++)
		if (!i || !text_equal(names.items[i], names.items[i - 1]))
			cJSON_AddItemToArray(menu, command_find(names.items[i]));
	return menu;
}
