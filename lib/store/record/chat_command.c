#include "store/record/chat_command.h"

#include "base/text/text.h"

#include <stdio.h>

#define MODEL_PHRASE_MAX 200

static bool split(const char *text, size_t name_length, struct chat_command *command)
{
	snprintf(command->name, sizeof command->name, "%.*s", (int)name_length, text);
	text_lower(command->name);
	command->text = text + name_length + strspn(text + name_length, TEXT_SPACE);
	return name_length < sizeof command->name;
}

/* The name must be a whole word, so that "/etc/hosts is wrong" is no command. */
static bool parse_name(const char *text, struct chat_command *command)
{
	size_t length = 0;
	while (text_is_alnum(text[length]) || (text[length] && strchr("_-:", text[length])))
		length++;
	return length && strchr(TEXT_SPACE, text[length]) && split(text, length, command);
}

/* An exclamation, such as "!!!" or "! wow", is no command, nor is Markdown's ![picture](url). */
static bool parse_shell(const char *text, struct chat_command *command)
{
	size_t bangs = strspn(text, "!");
	if (strncasecmp(text, "!reset", 6) == 0 && text_blank(text + 6))
		return parse_name(text + 1, command);
	if (text_starts(text, "![") && !strchr("[ ", text[2]))
		return false;
	return bangs <= 2 && !strchr(TEXT_SPACE "?", text[bangs]) && split(text, bangs, command);
}

/* "model status", "model PRESET" or "model NAME EFFORT" */
static bool parse_model(const char *text, struct chat_command *command)
{
	autofree char *start = text_lower(xstrndup(text, MODEL_PHRASE_MAX));
	autostrings struct strings words = {0};
	strings_split(&words, start, TEXT_SPACE);
	if (words.count < 2 || words.count > 3 || strlen(start) == MODEL_PHRASE_MAX)
		return false;
	command->ambiguous = words.count == 3;
	return text_in(words.items[words.count - 1],
	               command->ambiguous ? "low medium high" : "status auto code chat write") &&
	       parse_name(text, command);
}

bool chat_command_parse(const char *text, struct chat_command *command)
{
	text += strspn(text, TEXT_SPACE);
	*command = (struct chat_command){.slash = *text == '/', .for_agent = text_starts(text, "//")};
	if (command->slash)
		return parse_name(text + 1 + command->for_agent, command);
	if (*text == '!')
		return parse_shell(text, command);
	return strncasecmp(text, "model ", 6) == 0 && parse_model(text, command);
}

bool chat_command_read(const cJSON *record, struct chat_command *command)
{
	return chat_command_parse(record_message(record), command) &&
	       !text_in(json_text(record, "kind"), "prompt edit") && !json_true(record, "forwarded") &&
	       !json_get(record, "source") && !record_has_own(record, "files");
}

const char *chat_command_text(const cJSON *record)
{
	struct chat_command command;
	chat_command_read(record, &command);
	return command.text;
}
