#include "base/text/text.h"

#include "base/text/utf8.h"

#include <ctype.h>

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

bool text_equal(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

bool text_ends(const char *text, const char *end)
{
	size_t length = strlen(text), tail = strlen(end);
	return length >= tail && strcmp(text + length - tail, end) == 0;
}

bool text_blank(const char *text)
{
	return !text[strspn(text, TEXT_SPACE)];
}

bool text_blank_bytes(const char *bytes, size_t length)
{
	while (length && strchr(TEXT_SPACE, bytes[length - 1]))
		length--;
	return !length;
}

bool text_in(const char *word, const char *words)
{
	while (*words) {
		size_t length = strcspn(words, " ");
		if (strncmp(word, words, length) == 0 && !word[length])
			return true;
		words += length + (words[length] == ' ');
	}
	return false;
}

bool text_is_name(const char *text)
{
	size_t length = strspn(text, NAME_BYTES);
	return length && length <= 100 && !text[length] && *text != '.' && *text != '-';
}

size_t text_distance(const char *a, const char *b)
{
	size_t width = strlen(b);
	autofree size_t *row = xcalloc((width + 1) * sizeof *row);
	for (size_t j = 0; j <= width; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= width; j++) {
			size_t changed = diagonal + (*a != b[j - 1]);
			size_t gapped = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
			diagonal = row[j];
			row[j] = changed < gapped ? changed : gapped;
		}
	}
	return row[width];
}

uint64_t text_hash(const char *text)
{
	uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001B3;
	return hash;
}

char *text_digest(const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *text = vformat(template, values);
	va_end(values);
	return format("%016llx", (unsigned long long)text_hash(text));
}

char *text_trim(char *text)
{
	const char *start = text + strspn(text, TEXT_SPACE);
	size_t length = strlen(start);
	while (length && strchr(TEXT_SPACE, start[length - 1]))
		length--;
	memmove(text, start, length);
	text[length] = '\0';
	return text;
}

char *text_lower(char *text)
{
	for (char *at = text; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return text;
}

char *text_upper(char *text)
{
	for (char *at = text; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	return text;
}

char *text_unix_lines(char *text)
{
	char *kept = text;
	for (const char *at = text; *at; at++)
		if (at[0] != '\r' || at[1] != '\n')
			*kept++ = *at == '\r' ? '\n' : *at;
	*kept = '\0';
	return text;
}

char *text_from_bytes(const char *bytes, size_t length)
{
	size_t copied = length >= 3 && text_starts(bytes, UTF8_BOM) ? 3 : 0;
	struct buf text = {0};
	for (size_t at = copied, size; at < length; at += size) {
		uint32_t code_point;
		bool is_ascii = bytes[at] && !(bytes[at] & 0x80); /* most are, and need no call */
		if ((size = is_ascii ? 1 : utf8_decode(bytes + at, length - at, &code_point)))
			continue;
		buf_add(&text, bytes + copied, at - copied);
		buf_puts(&text, UTF8_REPLACEMENT);
		copied = ++at;
	}
	buf_add(&text, bytes + copied, length - copied);
	return buf_take(&text);
}

char *text_clip(const char *text, size_t units)
{
	if (!text[utf16_prefix(text, units)])
		return xstrdup(text);
	return format("%.*s…", (int)utf16_prefix(text, units - 1), text);
}

static char *without_controls(const char *text, const char *allowed)
{
	struct buf safe = {0};
	for (size_t left = strlen(text), size; left; text += size, left -= size) {
		uint32_t c = 0;
		size = utf8_decode(text, left, &c);
		if ((c >= ' ' && (c < 0x7F || c > 0x9F)) || strchr(allowed, *text))
			buf_add(&safe, text, size);
		else if (c != '\r')
			buf_puts(&safe, c == '\n' || c == '\t' ? " " : UTF8_REPLACEMENT);
		size += !size;
	}
	return buf_take(&safe);
}

char *text_for_terminal(const char *text)
{
	return without_controls(text, "\n\t");
}

char *text_one_line(const char *text)
{
	return without_controls(text, "");
}

char *text_file_name(const char *text)
{
	struct buf name = {0};
	for (const char *at = text; *at; at++) {
		if (strchr(NAME_BYTES, *at) && !(at == text && *at == '.'))
			buf_add(&name, at, 1);
		else
			buf_printf(&name, "%%%02X", (unsigned char)*at);
	}
	return buf_take(&name);
}

char *text_code_block(const char *text)
{
	autobuf struct buf fence = {0};
	buf_puts(&fence, "```");
	for (const char *at = text; (at = strchr(at, '`'));) {
		size_t run = strspn(at, "`");
		while (fence.length <= run)
			buf_puts(&fence, "`");
		at += run;
	}
	return format("%s\n%s%s%s", fence.data, text, text_ends(text, "\n") ? "" : "\n", fence.data);
}

char *text_quote(const char *text, size_t units)
{
	autofree char *start = text_clip(text, units);
	return text_code_block(start);
}

char *text_shell_word(const char *text)
{
	struct buf word = {0};
	buf_puts(&word, "'");
	for (; *text; text++)
		buf_add(&word, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
	buf_puts(&word, "'");
	return buf_take(&word);
}
