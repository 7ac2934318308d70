#include "markup/table.h"

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "markup/markdown_escape.h"

#include <locale.h>
#include <wchar.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#define MAX_GRID_WIDTH 72 /* a wider one is unreadable once a phone wraps it */
#define MAX_LABEL 80
#define GUTTER " | "

static size_t cell_length(const char *cell)
{
	return strcspn(cell, CELL_END);
}

/* Stays at the end of the text, as odd Markdown can leave the last row short. */
static const char *next_cell(const char *cell)
{
	cell += cell_length(cell);
	return *cell ? cell + 1 : cell;
}

static size_t cell_width(const char *cell)
{
	size_t width = 0;
	for (size_t left = cell_length(cell), size; left; cell += size, left -= size) {
		uint32_t c = 0;
		size = utf8_decode(cell, left, &c);
		int columns = c < 128 ? 1 : wcwidth((wchar_t)c);
		width += columns < 0 ? 1 : (size_t)columns;
	}
	return width;
}

static void repeat(struct buf *buf, char c, size_t times)
{
	while (times--)
		buf_add(buf, &c, 1);
}

/* Returns the next row. */
static const char *add_row(struct buf *grid, const char *cell, size_t columns,
                           const size_t widths[], const char *aligns)
{
	for (size_t i = 0; i < columns; i++, cell = next_cell(cell)) {
		size_t padding = widths[i] - cell_width(cell);
		size_t left = aligns[i] == 'r' ? padding : aligns[i] == 'c' ? padding / 2 : 0;
		buf_puts(grid, i ? GUTTER : "");
		repeat(grid, ' ', left);
		buf_add(grid, cell, cell_length(cell));
		repeat(grid, ' ', i + 1 < columns ? padding - left : 0);
	}
	return cell;
}

static void add_grid(struct document *document, const char *cells, size_t columns,
                     const size_t widths[], const char *aligns)
{
	autobuf struct buf grid = {0};
	cells = add_row(&grid, cells, columns, widths, aligns);
	for (size_t i = 0; i < columns; i++) {
		buf_puts(&grid, i ? "-+-" : "\n");
		repeat(&grid, '-', widths[i]);
	}
	while (*cells) {
		buf_puts(&grid, "\n");
		cells = add_row(&grid, cells, columns, widths, aligns);
	}
	document_add(document, grid.data, grid.length, STYLE_BLOCK,
	             document_keep_attribute(document, ""));
}

/* Each row becomes a paragraph, with a line of "header: cell" for each cell. */
static void add_paragraphs(struct document *document, const char *cell, size_t columns)
{
	const char *labels[MAX_COLUMNS], *gap = "";
	bool used[MAX_COLUMNS] = {0};
	for (size_t i = 0; i < columns; i++, cell = next_cell(cell))
		labels[i] = cell;
	for (size_t i = 0; *cell; i = (i + 1) % columns, cell = next_cell(cell)) {
		gap = !i && *gap ? "\n\n" : gap;
		if (!cell_length(cell))
			continue;
		document_add(document, gap, strlen(gap), 0, NULL);
		const char *end = memchr(labels[i], *CELL_END, strnlen(labels[i], MAX_LABEL));
		size_t label = end || !used[i] ? cell_length(labels[i]) : 0; /* a long one, only once */
		document_add(document, labels[i], label, STYLE_BOLD, NULL);
		document_add(document, ": ", label ? 2 : 0, 0, NULL);
		document_add(document, cell, cell_length(cell), 0, NULL);
		used[i] = true;
		gap = "\n";
	}
	for (size_t i = 0; i < columns; i++) {
		if (used[i] || !cell_length(labels[i]))
			continue;
		document_add(document, gap, strlen(gap), 0, NULL);
		document_add(document, labels[i], cell_length(labels[i]), STYLE_BOLD, NULL);
		gap = "\n";
	}
}

void table_add(struct document *document, const char *cells, size_t columns, const char *aligns)
{
	static locale_t unicode; /* for wcwidth */
	if (!unicode)
		unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	locale_t before = uselocale(unicode);

	size_t widths[MAX_COLUMNS] = {0}, total = (columns - 1) * strlen(GUTTER), i = 0;
	for (const char *cell = cells; *cell; cell = next_cell(cell), i = (i + 1) % columns) {
		size_t width = cell_width(cell), more = width > widths[i] ? width - widths[i] : 0;
		widths[i] += more;
		total += more;
	}
	if (total <= MAX_GRID_WIDTH)
		add_grid(document, cells, columns, widths, aligns);
	else
		add_paragraphs(document, cells, columns);
	uselocale(before);
}
