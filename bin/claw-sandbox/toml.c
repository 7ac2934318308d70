#include "toml.h"

#include "base/text/text.h"

#define BARE_KEY "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

/* Each reader below moves *at past what it has read, and returns NULL or false on a mistake. */

static bool take(const char **at, const char *word)
{
	*at += strspn(*at, " \t");
	bool found = text_starts(*at, word);
	*at += found ? strlen(word) : 0;
	return found;
}

static void skip_blank_lines(const char **at)
{
	while (*(*at += strspn(*at, TEXT_SPACE)) == '#')
		*at += strcspn(*at, "\n");
}

/* JSON has the same escapes, but for those of one and of four bytes, so its parser decodes them. */
static bool read_escape(const char **at, struct buf *text)
{
	char kind = *++*at;
	size_t digits = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
	if (!kind || strspn(*at + 1, TEXT_DIGITS "abcdefABCDEF") < digits)
		return false;
	autofree char *hex = xstrndup(*at + 1, digits);
	unsigned long code = kind == 'e' ? 0x1b : strtoul(hex, NULL, 16);
	autofree char *quoted =
	    code > 0xffff ? format("\"\\u%lx\\u%lx\"", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff))
	    : code        ? format("\"\\u%04lx\"", code)
	                  : format("\"\\%c\"", kind);
	autojson cJSON *decoded = json_parse(quoted, strlen(quoted), NULL);
	if (decoded)
		buf_puts(text, decoded->valuestring);
	*at += 1 + digits;
	return decoded;
}

static char *read_string(const char **at)
{
	autobuf struct buf text = {0};
	const char quote[] = {**at, '\0'};
	bool several_lines = strspn(*at, quote) >= 3;
	size_t closing = several_lines ? 3 : 1;
	*at += closing;
	if (several_lines)
		*at += text_starts(*at, "\r\n") ? 2 : **at == '\n';
	while (strspn(*at, quote) < closing) {
		if (!**at || (**at == '\n' && !several_lines))
			return NULL;
		if (**at != '\\' || *quote == '\'')
			buf_add(&text, (*at)++, 1);
		else if (several_lines && strspn(*at + 1, TEXT_SPACE))
			*at += 1 + strspn(*at + 1, TEXT_SPACE);
		else if (!read_escape(at, &text))
			return NULL;
	}
	size_t extra = several_lines ? strspn(*at, quote) - closing : 0;
	buf_add(&text, *at, extra);
	*at += extra + closing;
	return buf_take(&text);
}

/* A boolean, a number or a date. */
static cJSON *read_word(const char **at)
{
	autofree char *whole = xstrndup(*at, strcspn(*at, ",]}#\r\n"));
	const char *word = text_trim(whole);
	*at += strlen(word);
	if (text_equal(word, "true") || text_equal(word, "false"))
		return cJSON_CreateBool(*word == 't');
	autobuf struct buf digits = {0};
	for (const char *c = word; *c; c++)
		buf_add(&digits, c, *c != '_');
	char *end;
	int base = text_starts(word, "0o") ? 8 : text_starts(word, "0b") ? 2 : 0;
	double number =
	    base ? (double)strtoll(buf_text(&digits) + 2, &end, base) : strtod(buf_text(&digits), &end);
	if (digits.length && !*end)
		return cJSON_CreateNumber(number);
	bool date = strspn(word, TEXT_DIGITS) && !word[strspn(word, TEXT_DIGITS "TtZz:.+- ")];
	return date ? cJSON_CreateString(word) : NULL;
}

/* The table of that name, which is made if it is new. In an array of tables it is the last. */
static cJSON *enter(cJSON *table, const char *name)
{
	cJSON *inner = json_member(table, name);
	if (cJSON_IsArray(inner))
		inner = inner->child ? inner->child->prev : inner;
	if (!inner)
		return cJSON_AddObjectToObject(table, name);
	return cJSON_IsObject(inner) ? inner : NULL;
}

/* Returns the last name of a dotted key, and moves *table to the one that holds it. */
static char *read_key(const char **at, cJSON **table, int *depth)
{
	while (*table && ++*depth <= TOML_DEPTH_MAX) {
		*at += strspn(*at, " \t");
		size_t bare = strspn(*at, BARE_KEY);
		char *name = bare ? xstrndup(*at, bare) : strspn(*at, "\"'") ? read_string(at) : NULL;
		*at += bare;
		if (!name || !take(at, "."))
			return name;
		*table = enter(*table, name);
		free(name);
	}
	return NULL;
}

static cJSON *read_value(const char **at, int depth);

static bool read_pair(const char **at, cJSON *table, int depth)
{
	autofree char *name = read_key(at, &table, &depth);
	cJSON *value = name && take(at, "=") ? read_value(at, depth) : NULL;
	return value && cJSON_AddItemToObject(table, name, value);
}

/* The rest of an array or of an inline table. */
static cJSON *read_members(const char **at, cJSON *into, const char *closing, int depth)
{
	for (bool more = true; depth <= TOML_DEPTH_MAX; more = take(at, ",")) {
		skip_blank_lines(at);
		if (take(at, closing))
			return into;
		if (!more || !(cJSON_IsArray(into) ? cJSON_AddItemToArray(into, read_value(at, depth + 1))
		                                   : read_pair(at, into, depth)))
			break;
		skip_blank_lines(at);
	}
	cJSON_Delete(into);
	return NULL;
}

static cJSON *read_value(const char **at, int depth)
{
	if (take(at, "["))
		return read_members(at, cJSON_CreateArray(), "]", depth);
	if (take(at, "{"))
		return read_members(at, cJSON_CreateObject(), "}", depth);
	if (!strspn(*at, "\"'"))
		return read_word(at);
	autofree char *text = read_string(at);
	return text ? cJSON_CreateString(text) : NULL;
}

/* The rest of [table] or [[table]]. */
static cJSON *read_heading(const char **at, cJSON *table)
{
	int depth = 0;
	bool repeated = take(at, "[");
	autofree char *name = read_key(at, &table, &depth);
	if (!name || !take(at, repeated ? "]]" : "]"))
		return NULL;
	if (repeated) {
		cJSON *list = json_member(table, name);
		if (!list)
			list = cJSON_AddArrayToObject(table, name);
		if (!cJSON_IsArray(list))
			return NULL;
		cJSON_AddItemToArray(list, cJSON_CreateObject());
	}
	return enter(table, name);
}

cJSON *toml_parse(const char *text)
{
	cJSON *root = cJSON_CreateObject(), *table = root;
	const char *at = text;
	for (skip_blank_lines(&at); *at; skip_blank_lines(&at)) {
		bool good =
		    take(&at, "[") ? (table = read_heading(&at, root)) != NULL : read_pair(&at, table, 0);
		if (good && strchr("#\r\n", at[strspn(at, " \t")]))
			continue;
		cJSON_Delete(root);
		return NULL;
	}
	return root;
}

static void print_value(struct buf *text, const cJSON *value);

static void print_pair(struct buf *text, const cJSON *member)
{
	autojson cJSON *name = cJSON_CreateString(member->string);
	if (*member->string && !member->string[strspn(member->string, BARE_KEY)])
		buf_puts(text, member->string);
	else
		print_value(text, name);
	buf_puts(text, " = ");
	print_value(text, member);
}

static void print_value(struct buf *text, const cJSON *value)
{
	bool table = cJSON_IsObject(value);
	if (!table && !cJSON_IsArray(value)) {
		autofree char *json = json_print(value); /* which calls an infinite number null */
		buf_puts(text, text_equal(json, "null") ? "inf" : json);
		return;
	}
	buf_puts(text, table ? "{" : "[");
	json_each (member, value) {
		(table ? print_pair : print_value)(text, member);
		buf_puts(text, member->next ? ", " : "");
	}
	buf_puts(text, table ? "}" : "]");
}

char *toml_print(const cJSON *table)
{
	struct buf text = {0};
	json_each (member, table) {
		print_pair(&text, member);
		buf_puts(&text, "\n");
	}
	return buf_take(&text);
}
