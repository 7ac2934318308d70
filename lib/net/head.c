#include "net/head.h"

#include "base/process/loop.h"
#include "base/text/text.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

static const char blank_line[] = "\r\n\r\n";

static bool is_token(const char *text)
{
	const char *end = text;
	while (text_is_alnum(*end) || (*end && strchr("!#$%&'*+-.^_`|~", *end)))
		end++;
	return end > text && !*end;
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, TEXT_DIGITS)];
}

/* Cuts off the next line. Returns NULL if it holds a control character other than a tab. */
static char *take_line(char **rest)
{
	char *line = *rest, *end = line;
	while (*end == '\t' || ((unsigned char)*end >= ' ' && *end != '\x7f'))
		end++;
	if (!text_starts(end, "\r\n"))
		return NULL;
	*end = '\0';
	*rest = end + 2;
	return line;
}

static bool parse_first_line(struct head *head, enum head_kind kind, char *line)
{
	const char *first = strsep(&line, " "), *second = strsep(&line, " ");
	if (!second)
		return false;
	if (kind == HEAD_REQUEST) {
		head->method = first;
		head->target = second;
		head->version = line;
		if (!is_token(first) || !*second || strchr(second, '\t'))
			return false;
	} else {
		head->version = first;
		head->reason = line ? line : "";
		if (!is_number(second) || strlen(second) != 3)
			return false;
		head->status = (int)strtol(second, NULL, 10);
	}
	return text_equal(head->version, "HTTP/1.1") || text_equal(head->version, "HTTP/1.0");
}

/* With two lengths, two readers could disagree on where the next request starts. */
static bool has_one_length(const struct head *head)
{
	int lengths = 0;
	for (size_t i = 0; i < head->count; i++) {
		bool counted = strcasecmp(head->fields[i].name, "content-length") == 0;
		if (counted && !is_number(head->fields[i].value))
			return false;
		lengths += counted || strcasecmp(head->fields[i].name, "transfer-encoding") == 0;
	}
	return lengths <= 1;
}

enum head_result head_parse(struct head *head, enum head_kind kind, const char *bytes,
                            size_t length)
{
	const char *end = memmem(bytes, length < HEAD_BYTES_MAX ? length : HEAD_BYTES_MAX, blank_line,
	                         strlen(blank_line));
	if (!end)
		return length < HEAD_BYTES_MAX ? HEAD_INCOMPLETE : HEAD_TOO_LARGE;
	head->length = (size_t)(end - bytes) + strlen(blank_line);
	char *rest = head->text = xstrndup(bytes, head->length), *line = take_line(&rest);
	if (!line || !parse_first_line(head, kind, line))
		return HEAD_MALFORMED;
	while ((line = take_line(&rest)) && *line) {
		const char *name = strsep(&line, ":");
		if (!line || !is_token(name))
			return HEAD_MALFORMED;
		if (head->count == HEAD_FIELDS_MAX)
			return HEAD_TOO_LARGE;
		head->fields[head->count].name = name;
		head->fields[head->count++].value = text_trim(line);
	}
	return line && (kind == HEAD_RESPONSE || has_one_length(head)) ? HEAD_COMPLETE : HEAD_MALFORMED;
}

enum head_result head_read(struct head *head, enum head_kind kind, int fd, struct buf *input,
                           long long timeout)
{
	long long deadline = clock_steady() + timeout;
	enum head_result result;
	while ((result = head_parse(head, kind, buf_text(input), input->length)) == HEAD_INCOMPLETE) {
		char bytes[4096];
		long long left = deadline - clock_steady();
		if (timeout && left <= 0)
			break;
		if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout ? (int)left : -1) <= 0)
			continue;
		ssize_t length = read(fd, bytes, sizeof bytes);
		if (length > 0)
			buf_add(input, bytes, (size_t)length);
		else if (length == 0 || (errno != EINTR && errno != EAGAIN))
			break;
	}
	if (result == HEAD_COMPLETE)
		buf_shift(input, head->length);
	return result;
}

const char *head_field(const struct head *head, const char *name)
{
	for (size_t i = 0; i < head->count; i++)
		if (strcasecmp(head->fields[i].name, name) == 0)
			return head->fields[i].value;
	return NULL;
}

void head_copy_fields(const struct head *head, const char *left_out, struct buf *output)
{
	for (size_t i = 0; i < head->count; i++) {
		autofree char *name = text_lower(xstrdup(head->fields[i].name));
		if (!text_in(name, left_out))
			buf_printf(output, "%s: %s\r\n", head->fields[i].name, head->fields[i].value);
	}
}

void head_free(struct head *head)
{
	free(head->text);
	*head = (struct head){0};
}
