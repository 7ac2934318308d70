/* Short messages, whose one style is <b>bold</b>. */
#include "markup/markers.h"

static unsigned styles_at(struct part *part, const char *at, const struct run *run)
{
	return run->styles & STYLE_BOLD;
}

static void open_span(struct part *part, struct span *span, const char *at)
{
	markers_enclose(part, span, "<b>", "</b>");
}

const struct dialect toy_dialect = {.name = "toy",
                                    .layout = {.bullet = "- "},
                                    .limit = 200,
                                    .styles_at = styles_at,
                                    .open = open_span};
