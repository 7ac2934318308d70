/* Markdown to a document. md4c parses an escaped copy, and the text is taken from the source. */
#include "base/text/text.h"
#include "markup/document.h"
#include "markup/markdown_escape.h"
#include "markup/table.h"

#include <md4c.h>

#define MAX_DEPTH 8 /* lists and quotes below this are indented no further */
#define MAX_URL 500
#define MAX_LANGUAGE 24
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct list {
	bool tight;
	char marker;
	unsigned long first, count;
};

struct parser {
	struct document *document, *target, cell; /* text goes to `target`: one of the others */
	const char *source, *escaped;
	struct layout layout;
	size_t size, cursor; /* the end of the last text in the source */
	size_t letters;      /* counted in md4c's output, to notice if it drops any text */
	bool failed, has_attached;

	/* How many of each are open, and where the current link's label starts. */
	size_t quotes, bold, italic, strike, code, links, link_start;
	char *link, *language;
	struct buf block; /* the code block or table so far */
	struct list lists[MAX_DEPTH + 1];
	size_t depth;
	size_t pending_newlines; /* to write before the next text */
	bool newlines_in_quote, after_bullet;
	size_t columns;
	char aligns[MAX_COLUMNS];
};

static size_t count_letters(const char *text, size_t length)
{
	size_t letters = 0;
	for (size_t i = 0; i < length; i++)
		letters += (unsigned char)text[i] >= 128 || (unsigned)((text[i] | 32) - 'a') < 26;
	return letters;
}

static bool is_in_source(const struct parser *parser, const char *text)
{
	return (uintptr_t)text - (uintptr_t)parser->escaped < parser->size;
}

static const char *unescape(struct parser *parser, const char *text, size_t length)
{
	if (is_in_source(parser, text))
		text = parser->source + (text - parser->escaped);
	else
		parser->failed |= length && memchr(text, PLACEHOLDER, length);
	parser->letters += count_letters(text, length);
	return text;
}

/* Caller frees. */
static char *attribute_text(struct parser *parser, const MD_ATTRIBUTE *attribute)
{
	return xstrndup(attribute->size ? unescape(parser, attribute->text, attribute->size) : "",
	                attribute->size);
}

static size_t capped(size_t depth)
{
	return depth < MAX_DEPTH ? depth : MAX_DEPTH;
}

static unsigned quote_style(const struct parser *parser)
{
	return parser->quotes ? STYLE_QUOTE : 0;
}

static void request_newlines(struct parser *parser, size_t newlines)
{
	if (!parser->pending_newlines)
		parser->newlines_in_quote = parser->quotes;
	parser->newlines_in_quote &= parser->quotes > 0;
	parser->pending_newlines =
	    newlines > parser->pending_newlines ? newlines : parser->pending_newlines;
}

static void end_paragraph(struct parser *parser)
{
	if (!parser->after_bullet)
		request_newlines(parser, parser->lists[capped(parser->depth)].tight ? 1 : 2);
}

static void flush_newlines(struct parser *parser, size_t indent)
{
	struct document *document = parser->document;
	parser->after_bullet = false;
	if (!parser->pending_newlines)
		return;
	document_add(document, "\n\n", document->count ? parser->pending_newlines : 0,
	             parser->newlines_in_quote ? STYLE_QUOTE : 0, NULL);
	for (size_t i = 0; i < capped(indent); i++)
		document_add(document, "   ", 3, parser->newlines_in_quote ? STYLE_QUOTE : 0, NULL);
	parser->pending_newlines = 0;
}

static void start_line(struct parser *parser, size_t indent)
{
	bool starting = parser->pending_newlines;
	flush_newlines(parser, indent);
	for (size_t i = 1; starting && i < capped(parser->quotes); i++)
		document_add(parser->document, "» ", strlen("» "), STYLE_QUOTE, NULL);
}

static void add(struct parser *parser, const char *text, size_t length)
{
	unsigned styles = quote_style(parser) | (parser->link ? STYLE_LINK : 0) |
	                  (parser->bold ? STYLE_BOLD : 0) | (parser->italic ? STYLE_ITALIC : 0) |
	                  (parser->strike ? STYLE_STRIKE : 0) | (parser->code ? STYLE_CODE : 0);
	if (parser->target == parser->document)
		start_line(parser, parser->depth);
	document_add(parser->target, text, length, styles, parser->link);
}

static void add_string(struct parser *parser, const char *text)
{
	add(parser, text, strlen(text));
}

/* md4c reports only a list's first number. Read the others from the source, as they may skip. */
static unsigned long next_number(struct parser *parser, struct list *list)
{
	const char *at = parser->source + parser->cursor;
	for (size_t digits; *(at += strcspn(at, TEXT_DIGITS)); at += digits) {
		digits = strspn(at, TEXT_DIGITS);
		bool alone = at == parser->source || strchr(" \t\n>", at[-1]);
		if (alone && digits <= 9 && at[digits] == list->marker && strchr(" \t\n", at[digits + 1]))
			break;
	}
	unsigned long written = strtoul(at, NULL, 10), place = list->count++;
	parser->cursor = (size_t)(at - parser->source) + strspn(at, TEXT_DIGITS);
	return written == list->first || !*at ? list->first + place : written;
}

static void enter_item(struct parser *parser, const MD_BLOCK_LI_DETAIL *item)
{
	struct list *list = &parser->lists[capped(parser->depth)];
	autobuf struct buf bullet = {0};
	bool ticked = item->is_task && item->task_mark != ' ';
	if (list->marker == '.' || list->marker == ')')
		buf_printf(&bullet, "%lu%c ", next_number(parser, list), list->marker);
	else if (!item->is_task)
		buf_puts(&bullet, list->marker == '+' ? "+ "
		                  : parser->depth % 2 ? parser->layout.bullet
		                                      : "◦ ");
	if (item->is_task)
		buf_puts(&bullet, ticked ? "☑ " : "☐ ");
	parser->letters += ticked;
	start_line(parser, parser->depth - 1);
	document_add(parser->document, bullet.data, bullet.length, quote_style(parser), NULL);
	parser->after_bullet = true;
}

/* Any text after the opening fence, other than a language's name, is shown above the block. */
static void enter_code(struct parser *parser, const MD_BLOCK_CODE_DETAIL *code)
{
	autofree char *info = attribute_text(parser, &code->info);
	size_t length = strspn(info, LETTERS TEXT_DIGITS "+#._-");
	if (length > MAX_LANGUAGE || !strchr(" \t", info[length]))
		length = 0;
	const char *rest = info + length + strspn(info + length, " \t");
	if (*rest)
		add_string(parser, rest);
	info[length] = '\0';
	parser->language = document_keep_attribute(parser->document, info);
	request_newlines(parser, 1);
}

static void leave_code(struct parser *parser)
{
	const char *code = buf_text(&parser->block);
	size_t start = strspn(code, "\n"), end = parser->block.length;
	while (end > start && strchr(TEXT_SPACE, code[end - 1]))
		end--;
	if (end == start && *parser->language)
		add_string(parser, parser->language); /* ```word on a line of its own */
	if (end > start)
		flush_newlines(parser, 0);
	document_add(parser->document, code + start, end - start, STYLE_BLOCK | quote_style(parser),
	             parser->language);
	parser->language = NULL;
	buf_free(&parser->block);
}

static void enter_cell(struct parser *parser, MD_BLOCKTYPE type, const MD_BLOCK_TD_DETAIL *cell)
{
	parser->target = &parser->cell;
	if (type == MD_BLOCK_TD)
		return;
	parser->failed |= parser->columns == MAX_COLUMNS;
	if (!parser->failed)
		parser->aligns[parser->columns++] = "llcr"[cell->align];
}

static void leave_cell(struct parser *parser)
{
	parser->target = parser->document;
	buf_puts(&parser->block, buf_text(&parser->cell.text));
	buf_puts(&parser->block, CELL_END);
	document_free(&parser->cell);
}

static void leave_table(struct parser *parser)
{
	request_newlines(parser, 1);
	flush_newlines(parser, 0);
	if (parser->columns)
		table_add(parser->document, buf_text(&parser->block), parser->columns, parser->aligns);
	parser->columns = 0;
	buf_free(&parser->block);
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context)
{
	struct parser *parser = context;
	const MD_BLOCK_UL_DETAIL *bulleted = detail;
	const MD_BLOCK_OL_DETAIL *numbered = detail;
	end_paragraph(parser);
	switch (type) {
	case MD_BLOCK_QUOTE:
		parser->quotes++;
		break;
	case MD_BLOCK_UL:
		parser->lists[capped(++parser->depth)] =
		    (struct list){.tight = bulleted->is_tight, .marker = bulleted->mark};
		break;
	case MD_BLOCK_OL:
		parser->lists[capped(++parser->depth)] = (struct list){.tight = numbered->is_tight,
		                                                       .marker = numbered->mark_delimiter,
		                                                       .first = numbered->start};
		break;
	case MD_BLOCK_LI:
		enter_item(parser, detail);
		break;
	case MD_BLOCK_HR:
		add_string(parser, "———");
		break;
	case MD_BLOCK_H:
		parser->bold++;
		break;
	case MD_BLOCK_CODE:
		enter_code(parser, detail);
		break;
	case MD_BLOCK_TH:
	case MD_BLOCK_TD:
		enter_cell(parser, type, detail);
		break;
	default:
		break;
	}
	return parser->failed;
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *context)
{
	struct parser *parser = context;
	parser->quotes -= type == MD_BLOCK_QUOTE;
	parser->depth -= type == MD_BLOCK_UL || type == MD_BLOCK_OL;
	parser->bold -= type == MD_BLOCK_H;
	if (type == MD_BLOCK_CODE)
		leave_code(parser);
	else if (type == MD_BLOCK_TH || type == MD_BLOCK_TD)
		leave_cell(parser);
	else if (type == MD_BLOCK_TABLE)
		leave_table(parser);
	parser->after_bullet = false;
	end_paragraph(parser);
	return parser->failed;
}

/* Only plain web URLs become links: a platform may refuse a whole message over an odd one. */
static bool is_safe_url(const char *url)
{
	if (!text_starts(url, "https://") && !text_starts(url, "http://"))
		return false;
	const char *host = strchr(url, '/') + 2;
	size_t length = strspn(host, LETTERS TEXT_DIGITS ".-");
	return length && memchr(host, '.', length) && *host != '.' && host[length - 1] != '.' &&
	       strchr("/?#:", host[length]) && strlen(url) <= MAX_URL && !strpbrk(url, " \t<>\\`");
}

/* For images too: md4c's struct for them starts with the same fields. */
static void enter_link(struct parser *parser, const MD_SPAN_A_DETAIL *link)
{
	size_t letters = parser->letters;
	autofree char *url = attribute_text(parser, &link->href);
	parser->letters = letters;
	add_string(parser, "");
	parser->link_start = parser->target->text.length;
	if (!parser->links++ && parser->target == parser->document && is_safe_url(url))
		parser->link = document_keep_attribute(parser->document, url);
}

/* True if it is sent as a file. */
static bool note_picture(struct parser *parser, const char *url)
{
	strings_add(&parser->document->pictures, url);
	json_each (file, parser->layout.files)
		if (json_is(file, "link", url))
			return parser->has_attached = true;
	return false;
}

/* Where the label cannot be made a link, the URL is written after it. */
static void leave_link(struct parser *parser, const MD_SPAN_A_DETAIL *link, bool is_picture)
{
	autofree char *url = attribute_text(parser, &link->href);
	bool attached = is_picture && note_picture(parser, url);
	autofree char *title = attribute_text(parser, &link->title);
	const char *label = buf_text(&parser->target->text) + parser->link_start;
	bool no_label = !label[strspn(label, TEXT_SPACE)], same = text_equal(label, url);
	bool shown_as_link =
	    !--parser->links && parser->link && !no_label && !same && !strchr(label, '\n');
	if (!parser->links && parser->link) {
		if (!shown_as_link)
			*parser->link = '\0';
		parser->link = NULL;
	}
	autobuf struct buf rest = {0};
	if (!shown_as_link && !attached && !same && *url)
		buf_printf(&rest, no_label ? "%s" : " (%s)", url);
	if (*title)
		buf_printf(&rest, " \"%s\"", title);
	add_string(parser, buf_text(&rest));
}

static size_t *counter_of(struct parser *parser, MD_SPANTYPE type)
{
	return type == MD_SPAN_STRONG ? &parser->bold
	       : type == MD_SPAN_EM   ? &parser->italic
	       : type == MD_SPAN_DEL  ? &parser->strike
	                              : &parser->code;
}

static int enter_span(MD_SPANTYPE type, void *detail, void *context)
{
	if (type == MD_SPAN_A || type == MD_SPAN_IMG)
		enter_link(context, detail);
	else
		++*counter_of(context, type);
	return 0;
}

static int leave_span(MD_SPANTYPE type, void *detail, void *context)
{
	struct parser *parser = context;
	if ((type == MD_SPAN_A || type == MD_SPAN_IMG) && parser->links)
		leave_link(parser, detail, type == MD_SPAN_IMG);
	else if (type != MD_SPAN_A && type != MD_SPAN_IMG && *counter_of(parser, type))
		--*counter_of(parser, type);
	else
		parser->failed = true;
	return 0;
}

/* A chat shows lines as they were typed, with their indentation. */
static void break_line(struct parser *parser)
{
	request_newlines(parser, 1);
	if (parser->depth || parser->quotes)
		return;
	const char *line = parser->source + parser->cursor;
	line += strcspn(line, "\n");
	line += !!*line;
	parser->cursor = (size_t)(line - parser->source);
	add(parser, line, strspn(line, " \t"));
}

/* md4c turns the tabs that indent `line` into spaces, which would break a makefile. */
static void restore_tabs(struct parser *parser, const char *line)
{
	struct buf *block = &parser->block;
	size_t spaces = 0, width = 0;
	while (spaces < block->length && block->data[block->length - 1 - spaces] == ' ')
		spaces++;
	const char *indent = line;
	while (width < spaces && indent > parser->source && strchr(" \t", indent[-1]))
		width += *--indent == '\t' ? 4 : 1;
	if (width != spaces)
		return;
	block->length -= spaces;
	buf_add(block, indent, (size_t)(line - indent));
}

static int add_text(MD_TEXTTYPE type, const MD_CHAR *given, MD_SIZE length, void *context)
{
	struct parser *parser = context;
	const char *text = unescape(parser, given, length);
	if (text != given)
		parser->cursor = (size_t)(text - parser->source) + length;
	if (text != given && parser->language && parser->layout.keeps_tabs)
		restore_tabs(parser, text);
	if (parser->language)
		buf_add(&parser->block, text, length);
	else if (type == MD_TEXT_BR || type == MD_TEXT_SOFTBR)
		break_line(parser);
	else
		add(parser, text, length);
	return 0;
}

void document_from_markdown(struct document *document, const char *markdown, struct layout layout)
{
	static const MD_PARSER callbacks = {
	    .flags = MD_FLAG_NOHTML | MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS,
	    .enter_block = enter_block,
	    .leave_block = leave_block,
	    .enter_span = enter_span,
	    .leave_span = leave_span,
	    .text = add_text,
	};
	autofree char *source = markdown_normalize(markdown);
	autofree char *escaped = markdown_escape(source);
	struct parser parser = {.document = document,
	                        .target = document,
	                        .source = source,
	                        .escaped = escaped,
	                        .layout = layout,
	                        .size = strlen(source)};
	bool failed = md_parse(escaped, (MD_SIZE)parser.size, &callbacks, &parser) || parser.failed;
	buf_free(&parser.block);
	document_free(&parser.cell);

	/* If parsing failed or lost a letter, show the Markdown as it was typed. */
	if (failed || parser.letters != count_letters(source, parser.size) ||
	    (text_blank(buf_text(&document->text)) && !parser.has_attached)) {
		document_free(document);
		document_add(document, markdown, strlen(markdown), 0, NULL);
	}
}
