#include "markup.h"

#include "base/text/text.h"
#include "channel/content.h"

#define ID_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" TEXT_DIGITS

static cJSON *names; /* by id */

void slack_note_name(const char *id, const char *name)
{
	if (!names)
		names = cJSON_CreateObject();
	json_set_string(names, id, name);
}

const char *slack_name(const char *id)
{
	return cJSON_GetStringValue(json_member(names, id));
}

void slack_forget_names(void)
{
	cJSON_Delete(names);
	names = NULL;
}

char *slack_first_unnamed(const cJSON *message)
{
	const char *author = json_string(message, "user");
	if (author && !slack_name(author))
		return xstrdup(author);
	autofree char *all = json_print(message); /* with the text of any message that it shares */
	for (const char *at = all; (at = strchr(at, '<')); at++) {
		if (at[1] != '@' && at[1] != '#')
			continue;
		autofree char *id = xstrndup(at + 2, strspn(at + 2, ID_CHARACTERS));
		if (*id && !slack_name(id))
			return xstrdup(id);
	}
	return NULL;
}

bool slack_mentions(const char *text, const char *user)
{
	autofree char *bare = format("<@%s>", user), *labelled = format("<@%s|", user);
	return strstr(text, bare) || strstr(text, labelled);
}

static void add_unescaped(struct buf *out, const char *text)
{
	static const char *const escapes[][2] = {{"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}};
	while (*text) {
		size_t i = *text == '&' ? 0 : COUNT(escapes);
		while (i < COUNT(escapes) && !text_starts(text, escapes[i][0]))
			i++;
		buf_add(out, i < COUNT(escapes) ? escapes[i][1] : text, 1);
		text += i < COUNT(escapes) ? strlen(escapes[i][0]) : 1;
	}
}

/* Slack makes a link of whatever looks like an address, such as notes.md: give that as typed. */
static char *link_text(const char *url, const char *label)
{
	const char *scheme_end = url + strcspn(url, ":");
	if (text_equal(label, scheme_end + strspn(scheme_end, ":/")))
		return xstrdup(label);
	bool only_shortens =
	    !*label || text_equal(label, url) || (strstr(label, "…") && strchr(label, '/'));
	return only_shortens ? xstrdup(url) : format("%s (%s)", label, url);
}

/* What <CODE|LABEL> shows. Caller frees. */
static char *meaning_of(const char *code, const char *label)
{
	if (*code == '@' || *code == '#') {
		const char *name = *label ? label : slack_name(code + 1);
		return format("%c%s", *code, name ? name : code + 1);
	}
	if (text_starts(code, "!date^"))
		return content_time(strtoll(code + strlen("!date^"), NULL, 10));
	if (*code == '!') /* a user group, or everyone */
		return format("@%s", *label ? label + (*label == '@') : code + 1);
	return link_text(code, label);
}

char *slack_text(const char *text, const char *removed)
{
	autobuf struct buf escaped = {0}, out = {0};
	for (const char *start, *end; (start = strchr(text, '<')) && (end = strchr(start, '>'));) {
		autofree char *code = xstrndup(start + 1, (size_t)(end - start - 1));
		char *label = code + strcspn(code, "|");
		if (*label)
			*label++ = '\0';
		bool ours = *code == '@' && text_equal(code + 1, removed);
		buf_add(&escaped, text, (size_t)(start - text));
		if (ours && (text = content_cut_mention(&escaped, end + 1)))
			continue;
		autofree char *meaning = meaning_of(code, label);
		buf_puts(&escaped, meaning);
		text = end + 1;
	}
	buf_puts(&escaped, text);
	add_unescaped(&out, buf_text(&escaped));
	return text_trim(xstrdup(buf_text(&out)));
}
