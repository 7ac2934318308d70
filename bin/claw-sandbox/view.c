#include "view.h"

#include "base/text/text.h"

struct view_entry *view_add(struct view *view, enum view_mode mode, const char *path)
{
	view->entries = xrealloc(view->entries, (view->count + 1) * sizeof *view->entries);
	view->entries[view->count] = (struct view_entry){.path = xstrdup(path), .mode = mode};
	return &view->entries[view->count++];
}

void view_substitute(struct view *view, const char *path, const char *source)
{
	size_t count = view->count;
	view->count = 0;
	for (size_t i = 0; i < count; i++)
		if (path_within(view->entries[i].path, path))
			free(view->entries[i].path);
		else
			view->entries[view->count++] = view->entries[i];
	view_add(view, VIEW_WRITE, path)->source = source;
}

const struct view_entry *view_enclosing(const struct view *view, const char *path)
{
	const struct view_entry *enclosing = NULL;
	for (size_t i = 0; i < view->count; i++)
		if (path_within(path, view->entries[i].path) &&
		    (!enclosing || strlen(view->entries[i].path) >= strlen(enclosing->path)))
			enclosing = view->entries + i;
	return enclosing;
}

bool view_shows(const struct view *view, const char *path)
{
	const struct view_entry *enclosing = view_enclosing(view, path);
	return enclosing && (enclosing->mode == VIEW_READ || enclosing->mode == VIEW_WRITE);
}

static int parents_first(const void *a, const void *b)
{
	const struct view_entry *first = a, *second = b;
	int order = strcmp(first->path, second->path);
	return order ? order : (int)first->mode - (int)second->mode;
}

static bool changes_nothing(const struct view_entry *entry, const struct view_entry *enclosing)
{
	if (!enclosing)
		return entry->mode == VIEW_HIDDEN;
	if (entry->mode == VIEW_LINK)
		return enclosing->mode <= VIEW_WRITE;
	return entry->mode == enclosing->mode && !entry->source;
}

void view_normalize(struct view *view)
{
	size_t count = view->count;
	qsort(view->entries, count, sizeof *view->entries, parents_first);
	view->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct view_entry entry = view->entries[i];
		if (changes_nothing(&entry, view_enclosing(view, entry.path)))
			free(entry.path);
		else
			view->entries[view->count++] = entry;
	}
}
