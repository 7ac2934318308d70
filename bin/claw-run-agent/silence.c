#include "silence.h"

#include "base/text/text.h"

#include <ctype.h>

#define MARKUP "*_`~\"'[]()<>"
#define DECORATION MARKUP ".!:" TEXT_SPACE

static const char *const tokens[] = {"HEARTBEAT_OK", "NO_REPLY", "HEARTBEAT\\_OK", "NO\\_REPLY"};

bool silence_is(const char *text)
{
	text += strspn(text, DECORATION);
	for (size_t i = 0; i < COUNT(tokens); i++) {
		size_t length = strlen(tokens[i]);
		if (strncasecmp(text, tokens[i], length) == 0 &&
		    !text[length + strspn(text + length, DECORATION)])
			return true;
	}
	return false;
}

/* The start of the markup before `at`, or NULL if `at` is in the middle of a word. */
static char *word_start(const char *text, char *at)
{
	while (at > text && strchr(MARKUP, at[-1]))
		at--;
	return at > text && isalnum((unsigned char)at[-1]) ? NULL : at;
}

/* A token in mid-sentence stays: the agent is talking about it. */
static void strip_token(char *text, const char *token)
{
	char *kept = text;
	const char *rest = text;
	for (char *at = text; (at = strstr(at, token)); at += strlen(token)) {
		const char *start = word_start(rest, at), *end = at + strlen(token);
		size_t decoration = strspn(end, MARKUP ".!: \t\r");
		bool ends_line = !end[decoration] || end[decoration] == '\n';
		if (!start || !(ends_line || (start == text && decoration)))
			continue;
		memmove(kept, rest, (size_t)(start - rest));
		kept += start - rest;
		rest = end + decoration;
	}
	memmove(kept, rest, strlen(rest) + 1);
}

char *silence_strip(char *text)
{
	for (size_t i = 0; i < COUNT(tokens); i++)
		strip_token(text, tokens[i]);
	return text_trim(text);
}

char *silence_withhold(char *text)
{
	size_t length = strlen(silence_strip(text));
	for (size_t i = 0; i < COUNT(tokens); i++) {
		for (size_t part = 1; part < strlen(tokens[i]) && part <= length; part++) {
			char *at = text + length - part, *start = word_start(text, at);
			if (start && strncmp(at, tokens[i], part) == 0) {
				*start = '\0';
				return text_trim(text);
			}
		}
	}
	if (!text[strspn(text, DECORATION)])
		*text = '\0';
	return text;
}
