#include "markup.h"

#include "base/text/text.h"
#include "channel/content.h"

static cJSON *names; /* by id */

const char *discord_user_name(const cJSON *user)
{
	const char *name = json_string(user, "global_name");
	return name ? name : json_string(user, "username");
}

const cJSON *discord_mentioned(const cJSON *message, const char *user)
{
	json_each (mention, json_get(message, "mentions"))
		if (json_is(mention, "id", user))
			return mention;
	return NULL;
}

void discord_note_name(const cJSON *named)
{
	if (!names)
		names = cJSON_CreateObject();
	json_set_string(names, json_text(named, "id"), json_string(named, "name"));
}

/* What the code <KIND ID> shows, or NULL if that is not known. Caller frees. */
static char *meaning_of(const char *kind, const char *id, const cJSON *message)
{
	if (text_equal(kind, "t:"))
		return content_time(strtoll(id, NULL, 10));
	const char *name = text_in(kind, "@ @!")   ? discord_user_name(discord_mentioned(message, id))
	                   : text_in(kind, "# @&") ? json_string(names, id)
	                                           : NULL;
	return name ? format("%c%s", *kind, name) : NULL;
}

char *discord_text(const cJSON *message, struct self removed)
{
	autobuf struct buf text = {0};
	const char *rest = json_text(message, "content");
	for (const char *mark; (mark = strchr(rest, '<'));) {
		autofree char *kind = xstrndup(mark + 1, strspn(mark + 1, "@!&#t:"));
		const char *digits = mark + 1 + strlen(kind);
		autofree char *id = xstrndup(digits, strspn(digits, TEXT_DIGITS));
		const char *end = digits + strlen(id);
		if (*kind == 't' && *end == ':' && end[1]) /* a letter for the time's format */
			end += 2;
		bool ours = *kind == '@' && (text_equal(id, removed.id) || text_equal(id, removed.role));
		bool whole = *end == '>' && *id;
		buf_add(&text, rest, (size_t)(mark - rest));
		if (whole && ours && (rest = content_cut_mention(&text, end + 1)))
			continue;
		autofree char *meaning = whole ? meaning_of(kind, id, message) : NULL;
		buf_puts(&text, meaning ? meaning : "<");
		rest = meaning ? end + 1 : mark + 1;
	}
	buf_puts(&text, rest);
	return text_trim(xstrdup(buf_text(&text)));
}
