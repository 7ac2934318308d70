/* Reads the names in a Git index. */
#include "base/file/file.h"
#include "base/text/text.h"
#include "git.h"

#define INDEX_BYTES_MAX ((size_t)256 << 20)

/* The layout of an index, from gitformat-index(5). */
#define HEADER_BYTES 12
#define STAT_BYTES 40
#define FLAG_EXTENDED 0x4000
#define FLAG_NAME_LENGTH 0xFFF
#define SHA1_BYTES 20
#define SHA256_BYTES 32

static size_t number_at(const struct buf *index, size_t at, size_t bytes)
{
	size_t number = 0;
	for (size_t i = at; i < at + bytes && i < index->length; i++)
		number = number << 8 | (unsigned char)index->data[i];
	return number;
}

static size_t take_varint(const struct buf *index, size_t *at)
{
	size_t number = 0;
	while (number_at(index, *at, 1) & 0x80)
		number = (number + (number_at(index, (*at)++, 1) & 0x7F) + 1) << 7;
	return number + number_at(index, (*at)++, 1);
}

/* Returns where the entries end, or 0 if they do not fit a hash of this size. */
static size_t read_entries(const struct buf *index, size_t hash_bytes, struct strings *names)
{
	bool compressed = number_at(index, 4, 4) == 4; /* each name gives only how it ends */
	size_t at = HEADER_BYTES, total = 0;
	autobuf struct buf name = {0};
	for (size_t left = number_at(index, 8, 4); left; left--) {
		size_t start = at, flags = number_at(index, at + STAT_BYTES + hash_bytes, 2);
		at += STAT_BYTES + hash_bytes + (flags & FLAG_EXTENDED ? 4 : 2);
		size_t dropped = compressed ? take_varint(index, &at) : name.length;
		if (at >= index->length || dropped > name.length)
			return 0;
		name.length -= dropped;
		buf_puts(&name, index->data + at);
		at += strlen(index->data + at) + 1;
		if (!compressed)
			at += (start - at) % 8; /* padding */
		if (name.length != (flags & FLAG_NAME_LENGTH) || (total += name.length) > INDEX_BYTES_MAX)
			return 0;
		strings_add(names, name.data);
	}
	return at;
}

/* A split index names the file with the rest of its entries, which is returned. Otherwise NULL. */
static char *read_index(const char *directory, const char *file, struct strings *names)
{
	autofree char *path = format("%s/%s", directory, file);
	autobuf struct buf index = {0};
	if (!file_read(path, &index, INDEX_BYTES_MAX) || !text_starts(buf_text(&index), "DIRC"))
		return NULL;
	size_t hash_bytes = SHA1_BYTES;
	autostrings struct strings found = {0};
	size_t at = read_entries(&index, hash_bytes, &found);
	if (!at) {
		strings_free(&found);
		at = read_entries(&index, hash_bytes = SHA256_BYTES, &found);
	}
	if (at)
		strings_add_all(names, (const char *const *)found.items);
	for (; at && at + 8 + hash_bytes < index.length; at += 8 + number_at(&index, at + 4, 4)) {
		if (!text_starts(index.data + at, "link"))
			continue;
		struct buf shared = {0};
		buf_puts(&shared, "sharedindex.");
		for (size_t i = 0; i < hash_bytes; i++)
			buf_printf(&shared, "%02zx", number_at(&index, at + 8 + i, 1));
		return buf_take(&shared);
	}
	return NULL;
}

/* Sorted. The last answer is kept, as a search asks about one work tree many times in a row. */
static const struct strings *tracked_in(const char *work_tree)
{
	static char *last;
	static struct strings names;
	if (text_equal(work_tree, last))
		return &names;
	replace(&last, xstrdup(work_tree));
	strings_free(&names);
	autofree char *directory = git_directory_of(work_tree);
	autofree char *shared = read_index(directory, "index", &names);
	if (shared) {
		free(read_index(directory, shared, &names));
		strings_sort(&names);
	}
	return &names;
}

static const char *first_from(const struct strings *sorted, const char *key)
{
	size_t low = 0, high = sorted->count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (strcmp(sorted->items[middle], key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < sorted->count ? sorted->items[low] : "";
}

bool git_tracks(const char *work_tree, const char *path)
{
	const struct strings *names = tracked_in(work_tree);
	const char *file = path + strlen(work_tree) + 1;
	autofree char *directory = format("%s/", file);
	return text_equal(first_from(names, file), file) ||
	       text_starts(first_from(names, directory), directory);
}
