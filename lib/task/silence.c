#include "task/silence.h"

#include "base/text/text.h"

#include <ctype.h>

#define MARKUP "*_`~\"'[]()<>"
#define DRESS MARKUP ".!:" TEXT_SPACE

static const char *const tokens[] = {"HEARTBEAT_OK", "NO_REPLY", "HEARTBEAT\\_OK", "NO\\_REPLY"};

bool silence_is(const char *text)
{
	text += strspn(text, DRESS);
	for (size_t i = 0; i < COUNT(tokens); i++) {
		size_t length = strlen(tokens[i]);
		if (strncasecmp(text, tokens[i], length) == 0 &&
		    !text[length + strspn(text + length, DRESS)])
			return true;
	}
	return false;
}

/* Where a word that begins at `at` starts once its markup is counted, or NULL in mid-word. */
static char *word_start(const char *text, char *at)
{
	while (at > text && strchr(MARKUP, at[-1]))
		at--;
	return at > text && isalnum((unsigned char)at[-1]) ? NULL : at;
}

/* One in mid-sentence stays: the agent is talking about it. */
static void strip_token(char *text, const char *token)
{
	char *kept = text;
	const char *rest = text;
	for (char *at = text; (at = strstr(at, token)); at += strlen(token)) {
		const char *start = word_start(rest, at), *end = at + strlen(token);
		size_t dress = strspn(end, MARKUP ".!: \t\r");
		bool ends_line = !end[dress] || end[dress] == '\n';
		if (!start || !(ends_line || (start == text && dress)))
			continue;
		memmove(kept, rest, (size_t)(start - rest));
		kept += start - rest;
		rest = end + dress;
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
	if (!text[strspn(text, DRESS)])
		*text = '\0';
	return text;
}
