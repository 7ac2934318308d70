#include "git_config.h"

#include "base/file/file.h"
#include "base/text/text.h"

static char *take_name(const char **at)
{
	const char *start = *at;
	while (text_is_alnum(**at) || **at == '-' || **at == '.')
		++*at;
	return text_lower(xstrndup(start, (size_t)(*at - start)));
}

/* What is quoted in [section "subsection"], or NULL. */
static char *take_subsection(const char **at)
{
	struct buf text = {0};
	*at += strspn(*at, " \t");
	if (**at != '"')
		return NULL;
	for (++*at; !strchr("\"\n", **at); ++*at) {
		*at += **at == '\\' && (*at)[1];
		buf_add(&text, *at, 1);
	}
	*at += **at == '"';
	return buf_take(&text);
}

static char *take_value(const char **at)
{
	autobuf struct buf text = {0};
	size_t length = 0; /* without the spaces at the end */
	for (bool quoted = false; !strchr(quoted ? "\n" : "\n#;", **at); ++*at) {
		char c = **at;
		bool space = !quoted && strchr(TEXT_SPACE, c);
		if (c == '\\' && (*at)[1]) {
			*at += text_starts(*at + 1, "\r\n") ? 2 : 1;
			if (**at != '\n')
				buf_add(&text, **at == 'n' ? "\n" : **at == 't' ? "\t" : *at, 1);
		} else if (c == '"') {
			quoted = !quoted;
		} else if (!space || text.length) {
			buf_add(&text, &c, 1);
		}
		if (!space)
			length = text.length;
	}
	return xstrndup(buf_text(&text), length);
}

cJSON *git_config_read(const char *path)
{
	cJSON *entries = cJSON_CreateArray();
	autofree char *text = file_text(path), *section = NULL, *subsection = NULL;
	for (const char *at = text; at && *(at += strspn(at, TEXT_SPACE));) {
		if (*at == '[') {
			at++;
			replace(&section, take_name(&at));
			replace(&subsection, take_subsection(&at));
			at += *at == ']';
			continue;
		}
		autofree char *name = take_name(&at);
		at += strspn(at, " \t");
		bool assigned = *at == '=';
		at += assigned;
		autofree char *value = assigned ? take_value(&at) : xstrdup("true");
		at += strcspn(at, "\n");
		if (section && *name)
			cJSON_AddItemToArray(entries,
			                     json_make("{section: %s, subsection: %s, name: %s, value: %s}",
			                               section, subsection, name, value));
	}
	return entries;
}

static void print_quoted(struct buf *text, const char *before, const char *value)
{
	buf_printf(text, "%s\"", before);
	for (; *value; value++)
		buf_printf(text, "%s%c", strchr("\"\\\n", *value) ? "\\" : "",
		           *value == '\n' ? 'n' : *value);
	buf_puts(text, "\"");
}

void git_config_print(struct buf *text, const cJSON *entry)
{
	buf_printf(text, "[%s", json_text(entry, "section"));
	if (json_string(entry, "subsection"))
		print_quoted(text, " ", json_text(entry, "subsection"));
	buf_printf(text, "] %s", json_text(entry, "name"));
	print_quoted(text, " = ", json_text(entry, "value"));
	buf_puts(text, "\n");
}
