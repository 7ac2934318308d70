/* Plain text with a list of entities, so nothing needs escaping. */
#include "markup/part.h"

#include "base/text/text.h"

#define MOST_UNITS 4096
#define MOST_ENTITIES 100 /* Telegram ignores the rest */

/* Code may be inside a quote and nothing else. */
static unsigned adapt(struct page *page, const char *at, const struct run *run)
{
	if (!(run->styles & STYLE_CODE))
		return run->styles;
	bool linked = run->styles & STYLE_LINK && *run->note;
	return run->styles & (linked ? ~(unsigned)STYLE_CODE : STYLE_QUOTE | STYLE_CODE);
}

static void open_entity(struct page *page, struct mark *mark, const char *at)
{
	static const char *const types[STYLES] = {"blockquote", "pre",           "text_link", "bold",
	                                          "italic",     "strikethrough", "code"};
	mark->entity = cJSON_CreateObject();
	cJSON_AddStringToObject(mark->entity, "type", types[__builtin_ctz(mark->style)]);
	cJSON_AddNumberToObject(mark->entity, "offset", (double)mark->start);
	if (mark->note && *mark->note)
		json_set_string(mark->entity, mark->style == STYLE_LINK ? "url" : "language", mark->note);
	if (!page->entities)
		page->entities = cJSON_CreateArray();
	cJSON_AddItemToArray(page->entities, mark->entity);
	page->full |= ++page->entity_count > MOST_ENTITIES;
	if (mark->note && mark->style == STYLE_LINK)
		page->plain_extra += strlen(mark->note) + strlen(" ()");
}

static void close_entity(struct page *page, const struct mark *mark)
{
	cJSON_AddNumberToObject(mark->entity, "length", (double)(page->units - mark->start));
	if (mark->style != STYLE_LINK)
		return;
	buf_printf(&page->plain, "%s (%s)", page->text.data + page->plain_from, mark->note);
	page->plain_from = page->text.length;
}

/* The part must fit with its addresses spelt out too. */
static void leave_room(struct page *page, const char *at, unsigned styles)
{
	page->full |= page->plain_extra && page->units + page->plain_extra + 2 > MOST_UNITS;
}

const struct dialect telegram_dialect = {
    .name = "telegram",
    .habits = {"• ", .keeps_tabs = false}, /* Telegram would make one space of a tab */
    .limit = MOST_UNITS,
    .adapt = adapt,
    .open = open_entity,
    .close = close_entity,
    .guard = leave_room,
};
