#include "chat_command.h"

#include "base/text/text.h"

#include <ctype.h>
#include <stdio.h>

static const char *const aliases[][2] = {{"start", "help"}, {"clear", "new"}, {"reset", "new"}};

static bool set(struct order *order, const char *name, size_t length, const char *rest)
{
	snprintf(order->name, sizeof order->name, "%.*s", (int)length, name);
	text_lower(order->name);
	for (size_t i = 0; i < COUNT(aliases); i++)
		if (text_equal(order->name, aliases[i][0]))
			snprintf(order->name, sizeof order->name, "%s", aliases[i][1]);
	order->text = rest + strspn(rest, TEXT_SPACE);
	return length < sizeof order->name;
}

/* Not a path, as in "/etc/hosts is wrong". */
static bool read_slash(const char *name, struct order *order)
{
	const char *end = name;
	while (isalnum((unsigned char)*end) || (*end && strchr("_-:", *end)))
		end++;
	return end > name && strchr(TEXT_SPACE, *end) && set(order, name, (size_t)(end - name), end);
}

/* Not an exclamation, as in "!!!" or "! wow". */
static bool read_shell(const char *text, struct order *order)
{
	size_t bangs = strspn(text, "!");
	if (strncasecmp(text, "!reset", 6) == 0 && text_blank(text + 6))
		return read_slash(text + 1, order);
	return bangs <= 2 && !strchr(TEXT_SPACE "?", text[bangs]) &&
	       set(order, text, bangs, text + bangs);
}

static bool read_model(const char *text, struct order *order)
{
	autofree char *start = text_lower(xstrndup(text, 200));
	autostrings struct strings words = {0};
	strings_split(&words, start, TEXT_SPACE);
	if (words.count < 2 || words.count > 3 || strlen(start) == 200 ||
	    !text_equal(words.items[0], "model"))
		return false;
	order->unsure = words.count == 3;
	return text_in(words.items[words.count - 1],
	               order->unsure ? "low medium high" : "status auto code chat write") &&
	       read_slash(text, order);
}

bool order_read(const cJSON *record, struct order *order)
{
	const char *text = record_message(record);
	*order = (struct order){0};
	/* Those words are not the sender's own, or were never typed as a command. */
	if (json_is(record, "kind", "prompt") || json_true(record, "forwarded") ||
	    json_get(record, "source") || json_first(json_get(record, "files")))
		return false;
	text += strspn(text, TEXT_SPACE);
	if (*text == '/')
		return read_slash(text + 1, order);
	if (*text == '!')
		return read_shell(text, order);
	return strncasecmp(text, "model ", 6) == 0 && read_model(text, order);
}
