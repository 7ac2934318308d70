#include "base/text/buf.h"

#include <string.h>

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
	if (buf->length + length >= buf->capacity) {
		buf->capacity = buf->length + buf->length / 2 + length + 64;
		buf->data = xrealloc(buf->data, buf->capacity);
	}
	if (length)
		memcpy(buf->data + buf->length, bytes, length);
	buf->length += length;
	buf->data[buf->length] = '\0';
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_printf(struct buf *buf, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *text = vformat(template, values);
	va_end(values);
	buf_puts(buf, text);
}

void buf_paragraph(struct buf *buf, const char *text)
{
	if (buf->length && *text)
		buf_puts(buf, "\n\n");
	buf_puts(buf, text);
}

void buf_shift(struct buf *buf, size_t length)
{
	if (length >= buf->length) {
		buf_free(buf);
	} else if (length) {
		buf->length -= length;
		memmove(buf->data, buf->data + length, buf->length + 1);
	}
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
	char *text = buf->data ? buf->data : xstrdup("");
	*buf = (struct buf){0};
	return text;
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){0};
}

void strings_take(struct strings *list, char *text)
{
	bool full = (list->count & (list->count + 1)) == 0; /* capacity doubles at 2^n - 1 */
	if (full)
		list->items = xrealloc(list->items, 2 * (list->count + 1) * sizeof *list->items);
	list->items[list->count++] = text;
	list->items[list->count] = NULL;
}

void strings_add_all(struct strings *list, const char *const texts[])
{
	for (; texts && *texts; texts++)
		strings_take(list, xstrdup(*texts));
}

void strings_add_once(struct strings *list, const char *text)
{
	if (text && !strings_have(list, text))
		strings_add(list, text);
}

char *strings_join(const struct strings *list, const char *separator)
{
	struct buf text = {0};
	for (size_t i = 0; i < list->count; i++)
		buf_printf(&text, "%s%s", i ? separator : "", list->items[i]);
	return buf_take(&text);
}

void strings_split(struct strings *list, const char *text, const char *separators)
{
	while (*(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);
		strings_take(list, xstrndup(text, length));
		text += length;
	}
}

bool strings_have(const struct strings *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i], text) == 0)
			return true;
	return false;
}

static int by_bytes(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(struct strings *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof *list->items, by_bytes);
}

bool strings_sorted_have(const struct strings *sorted, const char *text)
{
	return sorted->count && bsearch(&text, sorted->items, sorted->count, sizeof text, by_bytes);
}

void strings_free(struct strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strings){0};
}
