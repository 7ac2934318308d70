#include "base/file/latest.h"

#include "base/file/file.h"
#include "base/process/stream.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define REWRITE_PAST (64 << 10)

cJSON *latest_read(const char *path, int count)
{
	cJSON *objects = cJSON_CreateArray();
	autobuf struct buf lines = {0};
	file_read(path, &lines, STREAM_LINE_MAX);
	for (size_t end = lines.length; end && cJSON_GetArraySize(objects) < count;) {
		size_t start = end - 1;
		while (start && lines.data[start] != '\n')
			start--;
		cJSON *object = json_parse(lines.data + start, end - start, NULL);
		if (cJSON_IsObject(object))
			cJSON_InsertItemInArray(objects, 0, object);
		else
			cJSON_Delete(object);
		end = start;
	}
	return objects;
}

bool latest_add(const char *path, const char *json, int kept)
{
	autofree char *line = format("\n%s", json); /* the break comes first, to end a cut line */
	autoclose int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (fd >= 0 && (size_t)lseek(fd, 0, SEEK_END) + strlen(line) <= REWRITE_PAST)
		return fd_write(fd, line, strlen(line));

	autojson cJSON *earlier = latest_read(path, kept - 1);
	autobuf struct buf lines = {0};
	json_each (object, earlier) {
		autofree char *text = json_print(object);
		buf_printf(&lines, "%s\n", text);
	}
	buf_puts(&lines, json);
	return file_replace(path, lines.data, FILE_UNSYNCED);
}
