#include "base/log.h"

#include "base/text/secret.h"
#include "base/text/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ROTATE_BYTES (1 << 20)
#define LINE_UNITS 2000

static const char *const level_names[] = {"debug", "info", "warn", "error"};
static const char *program = "claw";
static char *log_directory, *own_topic;
static enum log_level threshold = LOG_INFO;

void log_name_program(const char *name)
{
	program = name;
}

void log_open(const char *directory, const char *topic)
{
	replace(&log_directory, xstrdup(directory));
	replace(&own_topic, xstrdup(topic));
}

void log_set_level(const char *name)
{
	for (size_t level = 0; level < COUNT(level_names); level++)
		if (text_equal(name, level_names[level]))
			threshold = level;
}

/* Programs share a log. The lock and the inode check keep two of them from both rotating it. */
static void rotate_if_full(int fd, const char *path)
{
	struct stat opened, named;
	if (fstat(fd, &opened) || opened.st_size < ROTATE_BYTES || flock(fd, LOCK_EX | LOCK_NB))
		return;
	autofree char *older = format("%s.1", path);
	if (stat(path, &named) == 0 && named.st_ino == opened.st_ino)
		rename(path, older);
}

static void append(const char *topic, enum log_level level, const char *text)
{
	struct timespec now;
	struct tm utc;
	char stamp[32];
	clock_gettime(CLOCK_REALTIME, &now);
	strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
	autofree char *line = format("%s.%03ldZ %s %s: %s\n", stamp, now.tv_nsec / 1000000,
	                             level_names[level], program, text);
	autofree char *path = format("%s/%s.log", log_directory, topic);
	int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		return;
	if (write(fd, line, strlen(line)) > 0)
		rotate_if_full(fd, path);
	close(fd);
}

static void vlog(const char *topic, enum log_level level, const char *template, va_list values)
{
	if (level < threshold)
		return;
	int saved = errno;
	autofree char *raw = secret_mask(vformat(template, values));
	autofree char *clipped = text_clip(raw, LINE_UNITS);
	autofree char *text = text_one_line(clipped);
	if (level >= LOG_WARN || threshold == LOG_DEBUG)
		fprintf(stderr, "%s: %s\n", program, text);
	if (log_directory && (topic || own_topic))
		append(topic ? topic : own_topic, level, text);
	errno = saved;
}

void log_in(const char *topic, enum log_level level, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	vlog(topic, level, template, values);
	va_end(values);
}

void die(int status, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	vlog(NULL, LOG_ERROR, template, values);
	va_end(values);
	exit(status);
}
