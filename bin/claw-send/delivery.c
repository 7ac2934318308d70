#include "delivery.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "markup/markup.h"
#include "store/record/attachment.h"
#include "store/settings/settings.h"

#define PARTS_MAX 8        /* a longer answer is sent as a file */
#define SHORT_ANSWER 16000 /* bytes; more parts from so little are due to a low chunk_limit */
#define SMALL_PARTS_MAX 200
#define ALWAYS_A_FILE 200000 /* bytes; longer text is not even parsed */
#define OPENING_UNITS 1500
#define BUTTONS_MAX 25
#define REASON_UNITS 300
#define MEGABYTE 1048576.0

static const char *label_of(const cJSON *button)
{
	return json_text(button, text_blank(json_text(button, "label")) ? "data" : "label");
}

char *delivery_buttons_as_text(const cJSON *record)
{
	struct buf lines = {0};
	int number = 0;
	json_each (button, json_get(record, "buttons")) {
		autofree char *label = text_one_line(label_of(button));
		buf_puts(&lines, number++ ? "\n" : "");
		if (json_true(record, "question"))
			buf_printf(&lines, "%d. %s", number, label);
		else
			buf_printf(&lines, "%s: %s", label, json_text(button, "data"));
	}
	return buf_take(&lines);
}

cJSON *delivery_buttons(const struct channel *channel, const cJSON *record)
{
	const cJSON *given = json_get(record, "buttons");
	if (!channel->has_buttons || !json_first(given) || cJSON_GetArraySize(given) > BUTTONS_MAX)
		return NULL;
	autojson cJSON *buttons = cJSON_CreateArray();
	json_each (button, given) {
		const char *data = json_text(button, "data");
		if (text_blank(data) || strlen(data) > BUTTON_DATA_MAX)
			return NULL;
		cJSON_AddItemToArray(buttons, json_make("{label: %s, data: %s}", label_of(button), data));
	}
	return json_copy(buttons);
}

static cJSON *parts_unless_too_many(const struct markup *markup)
{
	size_t size = strlen(markup->markdown);
	cJSON *parts = size < ALWAYS_A_FILE ? markup_parts(markup) : NULL;
	if (cJSON_GetArraySize(parts) <= (size <= SHORT_ANSWER ? SMALL_PARTS_MAX : PARTS_MAX))
		return parts;
	cJSON_Delete(parts);
	return NULL;
}

/* The start of an answer that is sent as a file. */
static cJSON *opening_of(struct markup markup)
{
	size_t fits = utf16_prefix(markup.markdown, OPENING_UNITS), cut = fits;
	while (cut > fits / 2 && markup.markdown[cut] != '\n')
		cut--;
	autofree char *opening = xstrndup(markup.markdown, cut > fits / 2 ? cut : fits);
	autobuf struct buf footer = {0};
	buf_puts(&footer, "… The whole answer is in the file.");
	buf_paragraph(&footer, markup.footer);
	markup.markdown = opening;
	markup.footer = footer.data;
	return markup_parts(&markup);
}

static bool fits_caption(const cJSON *parts)
{
	const cJSON *part = json_first(parts);
	const char *text = json_text(part, json_get(part, "plain") ? "plain" : "text");
	return part && !part->next && !json_get(part, "buttons") &&
	       utf16_length(text, strlen(text)) <= CAPTION_UNITS;
}

cJSON *delivery_plan(const struct channel *channel, const cJSON *record, bool literal)
{
	const char *message = record_message(record);
	autojson cJSON *buttons = delivery_buttons(channel, record);
	autofree char *button_text = delivery_buttons_as_text(record);
	struct markup markup = {
	    .channel = channel->name,
	    .markdown = message,
	    .footer = buttons ? "" : button_text,
	    .files = json_get(record, "files"),
	    .limit = (size_t)setting_count("channels.%s.chunk_limit", channel->name),
	    .literal = literal,
	};
	cJSON *parts = parts_unless_too_many(&markup), *answer = NULL;
	if (!parts && !(answer = attachment_from_bytes(message, strlen(message), "answer.md")))
		return NULL;
	if (answer)
		parts = opening_of(markup);

	if (buttons && !parts->child)
		cJSON_AddItemToArray(parts, json_make("{text: %s}", "Choose one:"));
	if (buttons)
		json_set(cJSON_GetArrayItem(parts, cJSON_GetArraySize(parts) - 1), "buttons",
		         json_copy(buttons));
	if (answer)
		cJSON_AddItemToArray(parts, json_make("{file: %p, holdsAnswer: true}", answer));

	bool captioned = channel->has_captions && fits_caption(parts);
	json_each (file, json_get(record, "files")) {
		if (captioned)
			json_set(parts->child, "file", json_copy(file));
		else
			cJSON_AddItemToArray(parts, json_make("{file: %p}", json_copy(file)));
		captioned = false;
	}
	return json_make("{parts: %p, madeFile: %p}", parts, answer ? cJSON_CreateTrue() : NULL);
}

bool delivery_split_caption(cJSON *delivery)
{
	cJSON *parts = json_get(delivery, "parts");
	if (!json_get(parts->child, "text"))
		return false;
	json_insert(parts, 1,
	            json_make("{file: %p}", cJSON_DetachItemFromObject(parts->child, "file")));
	return true;
}

static const char *name_of(const cJSON *listed)
{
	const char *name = json_text(listed, "name");
	return text_blank(name) ? path_base(json_text(listed, "path")) : name;
}

cJSON *delivery_file(const struct channel *channel, const cJSON *listed, char **error)
{
	cJSON *file = attachment_describe(json_text(listed, "path"));
	if (!file) {
		*error = xstrdup(strerror(errno));
		return NULL;
	}
	long long size = json_integer(file, "size"), limit = channel->upload_limit;
	if (limit && size > limit)
		*error = format("at %.1f MB it is over %s's limit of %.0f MB", (double)size / MEGABYTE,
		                channel->name, (double)limit / MEGABYTE);
	json_set_string(file, "name", name_of(listed));
	return file;
}

cJSON *delivery_file_notice(const struct channel *channel, const cJSON *listed, const char *reason)
{
	autofree char *name = text_clip(name_of(listed), REASON_UNITS);
	autofree char *why = text_clip(reason, REASON_UNITS);
	autofree char *text = format("The file %s could not be sent: %s.", name, why);
	autojson cJSON *parts =
	    markup_parts(&(struct markup){.channel = channel->name, .markdown = text, .literal = true});
	return cJSON_DetachItemFromArray(parts, 0);
}
