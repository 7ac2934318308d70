/* cJSON cuts a string at \u0000, fails on a lone surrogate and rounds long ids. Fix those first. */
#include "base/text/json.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#include <ctype.h>

#define EXACT_DIGITS 15
#define NOT_JSON "not valid JSON"

/* The text is copied only if something in it needs a fix. */
struct scanner {
	const char *at, *end, *copied;
	struct buf fixed;
};

static void substitute(struct scanner *scanner, size_t length, const char *replacement)
{
	buf_add(&scanner->fixed, scanner->copied, (size_t)(scanner->at - scanner->copied));
	buf_puts(&scanner->fixed, replacement);
	scanner->copied = scanner->at += length;
}

/* The value of a \uXXXX escape, or -1. */
static long escaped_unit(const char *at, const char *end)
{
	char digits[5] = "";
	if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
		return -1;
	memcpy(digits, at + 2, 4);
	return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static void fix_escape(struct scanner *scanner)
{
	long unit = escaped_unit(scanner->at, scanner->end);
	if (unit < 0 && scanner->at[1] == 'u')
		substitute(scanner, 2, "\\?"); /* cJSON would accept a bad \u escape, but refuses this */
	else if (unit < 0)
		scanner->at += 2;
	else if (unit >> 10 == 0x36 && escaped_unit(scanner->at + 6, scanner->end) / 1024 == 0x37)
		scanner->at += 12; /* a surrogate pair */
	else if (unit == 0 || (unit >= 0xD800 && unit <= 0xDFFF))
		substitute(scanner, 6, UTF8_REPLACEMENT);
	else
		scanner->at += 6;
}

static void fix_string(struct scanner *scanner)
{
	for (scanner->at++; scanner->at < scanner->end;) {
		signed char byte = (signed char)*scanner->at;
		uint32_t code_point;
		size_t left = (size_t)(scanner->end - scanner->at), size;
		if (byte == '\\' && left > 1) {
			fix_escape(scanner);
		} else if (byte > 0) {
			scanner->at++;
			if (byte == '"')
				return;
		} else if ((size = utf8_decode(scanner->at, left, &code_point))) {
			scanner->at += size;
		} else {
			substitute(scanner, 1, UTF8_REPLACEMENT);
		}
	}
}

static void quote_long_integer(struct scanner *scanner)
{
	size_t length = 0, digits = 0;
	for (const char *at = scanner->at; at < scanner->end; at++, length++) {
		if (isdigit((unsigned char)*at))
			digits++;
		else if (!*at || !strchr("+-.eE", *at))
			break;
	}
	if (digits > EXACT_DIGITS && digits + (*scanner->at == '-') == length) {
		autofree char *quoted = format("\"%.*s\"", (int)length, scanner->at);
		substitute(scanner, length, quoted);
	} else {
		scanner->at += length;
	}
}

static int line_of(const char *text, const char *at)
{
	int line = 1;
	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

cJSON *json_parse(const char *text, size_t length, int *line)
{
	struct scanner scanner = {.at = text, .end = text + length, .copied = text};
	while (scanner.at < scanner.end) {
		if (*scanner.at == '"')
			fix_string(&scanner);
		else if (*scanner.at == '-' || (*scanner.at >= '0' && *scanner.at <= '9'))
			quote_long_integer(&scanner);
		else
			scanner.at++;
	}
	if (scanner.fixed.data) {
		substitute(&scanner, 0, "");
		text = scanner.fixed.data;
		length = scanner.fixed.length;
	}

	const char *stop = text;
	cJSON *value = cJSON_ParseWithLengthOpts(text, length, &stop, false);
	while (value && stop < text + length && isspace((unsigned char)*stop))
		stop++;
	if (stop < text + length) {
		cJSON_Delete(value);
		value = NULL;
	}
	if (!value && line)
		*line = line_of(text, stop);
	buf_free(&scanner.fixed);
	return value;
}

/* The cause, if `at` is outside a string and starts a mistake that people often make. */
static const char *common_mistake(const char *at)
{
	if (*at == '/' || *at == '#')
		return NOT_JSON ": it allows no comments";
	if (*at == '\'' || text_starts(at, "\u201C") || text_starts(at, "\u201D"))
		return NOT_JSON ": its quotes must be straight and double";
	const char *next = *at == ',' ? at + 1 + strspn(at + 1, TEXT_SPACE) : "";
	return *next == '}' || *next == ']' ? NOT_JSON ": a comma must not come before } or ]" : NULL;
}

/* A text of one line, such as a record, needs no line number. */
static cJSON *refuse(const char *text, int line, const char *cause, char **error)
{
	*error = text_blank(text + strcspn(text, "\n")) ? xstrdup(cause)
	                                                : format("line %d: %s", line, cause);
	return NULL;
}

cJSON *json_parse_written(const char *text, size_t length, char **error)
{
	size_t valid = utf8_valid_length(text, length);
	int last_line = 1, line = 1;
	cJSON *value = valid == length ? json_parse(text, length, &last_line) : NULL;
	if (value)
		return value;
	autofree char *copy = xstrndup(text, length); /* `text` need not end in a NUL */
	text = copy;
	if (valid < length)
		return refuse(text, line_of(text, text + valid), NOT_UTF8, error);
	bool quoted = false;
	for (const char *at = text; at < text + length && line <= last_line; at++) {
		if (!quoted && common_mistake(at))
			return refuse(text, line, common_mistake(at), error);
		line += *at == '\n';
		quoted ^= *at == '"';
		at += *at == '\\';
	}
	return refuse(text, last_line, NOT_JSON, error);
}
