#include "store/record/attribution.h"

#include "base/text/text.h"

#define NAME_UNITS 64

char *attribution_name(const char *name)
{
	autofree char *clipped = text_clip(name && *name ? name : "someone", NAME_UNITS);
	autofree char *line = text_one_line(clipped);
	autojson cJSON *quoted = cJSON_CreateString(line);
	return json_print(quoted);
}

static void add_block(struct buf *out, const char *label, const char *author, const char *text)
{
	autofree char *name = attribution_name(author);
	autofree char *block = *text ? text_code_block(text) : NULL;
	autofree char *all = format("[%s %s:]\n%s", label, name, block ? block : "(an attached file)");
	buf_paragraph(out, all);
}

void attribution_add_quote(struct buf *out, const cJSON *record)
{
	if (json_string(record, "quote.text"))
		add_block(out, "In reply to this, from", json_string(record, "quote.sender"),
		          json_text(record, "quote.text"));
}

void attribution_add_words(struct buf *out, const cJSON *record, const char *words)
{
	if (json_true(record, "forwarded"))
		add_block(out, "Forwarded, and so not the sender's words. Written by",
		          json_string(record, "author"), words);
	else if (*words)
		buf_paragraph(out, words);
}
