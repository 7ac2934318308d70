#include "markup/document.h"

void document_add(struct document *document, const char *text, size_t length, unsigned styles,
                  const char *attribute)
{
	if (!length)
		return;
	buf_add(&document->text, text, length);
	struct run *last = document->runs ? &document->runs[document->count - 1] : NULL;
	if (last && last->styles == styles && last->attribute == attribute) {
		last->end = document->text.length;
		return;
	}
	if (!last || document->count == document->capacity) {
		document->capacity = 2 * document->capacity + 8;
		document->runs = xrealloc(document->runs, document->capacity * sizeof *document->runs);
	}
	document->runs[document->count++] = (struct run){document->text.length, styles, attribute};
}

char *document_keep_attribute(struct document *document, const char *attribute)
{
	strings_add(&document->attributes, attribute);
	return document->attributes.items[document->attributes.count - 1];
}

const struct run *document_run_at(const struct document *document, size_t offset)
{
	size_t low = 0;
	for (size_t high = document->count - 1; low < high;) {
		size_t middle = (low + high) / 2;
		if (document->runs[middle].end <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return &document->runs[low];
}

void document_free(struct document *document)
{
	buf_free(&document->text);
	strings_free(&document->attributes);
	strings_free(&document->pictures);
	free(document->runs);
	*document = (struct document){0};
}
