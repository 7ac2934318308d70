#include "allowlist.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "store/settings/home.h"

#include <errno.h>
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#define SIZE_LIMIT (1 << 20)

static bool is_root(const cJSON *root)
{
	const char *path = json_text(root, "path");
	bool valid = cJSON_IsObject(root) && (*path == '/' || *path == '~');
	json_each (field, root)
		valid = valid && (text_equal(field->string, "allowReadWrite")
		                      ? cJSON_IsBool(field)
		                      : text_in(field->string, "path description"));
	return valid;
}

/* A misspelt or repeated key would quietly lift a limit. */
static const char *mistake_in(const cJSON *allowlist, const cJSON *field)
{
	bool roots = text_equal(field->string, "allowedRoots");
	if (json_member(allowlist, field->string) != field)
		return "is given twice";
	if (text_equal(field->string, "nonMainReadOnly"))
		return cJSON_IsBool(field) ? NULL : "must be true or false";
	if (!roots && !text_equal(field->string, "blockedPatterns"))
		return "is not one of allowedRoots, blockedPatterns and nonMainReadOnly";
	if (!cJSON_IsArray(field))
		return "must be a list";
	json_each (item, field) {
		if (roots && !is_root(item))
			return "must hold objects with an absolute path, and at most allowReadWrite (true or "
			       "false) and description";
		if (!roots && !cJSON_IsString(item))
			return "must hold strings";
	}
	return NULL;
}

cJSON *allowlist_read(char **error)
{
	autofree char *path = home_path(ALLOWLIST_FILE);
	autobuf struct buf content = {0};
	if (!file_read(path, &content, SIZE_LIMIT)) {
		*error =
		    errno == ENOENT ? NULL : format("cannot read " ALLOWLIST_FILE ": %s", strerror(errno));
		return NULL;
	}
	autofree char *cause = NULL;
	autojson cJSON *allowlist = json_parse_written(buf_text(&content), content.length, &cause);
	*error = cJSON_IsObject(allowlist)
	             ? NULL
	             : format(ALLOWLIST_FILE ": %s", cause ? cause : "must be one object, in { }");
	json_each (field, allowlist)
		if (!*error && mistake_in(allowlist, field))
			*error = format(ALLOWLIST_FILE ": %s %s", field->string, mistake_in(allowlist, field));
	return *error ? NULL : json_copy(allowlist);
}

const cJSON *allowlist_root(const cJSON *allowlist, const char *path)
{
	const cJSON *innermost = NULL;
	size_t longest = 0;
	json_each (root, json_get(allowlist, "allowedRoots")) {
		autofree char *given = path_expand(json_text(root, "path"));
		autofree char *real = realpath(given, NULL);
		if (real && path_within(path, real) && strlen(real) >= longest) {
			innermost = root;
			longest = strlen(real);
		}
	}
	return innermost;
}

static wchar_t *lower_case(const char *bytes)
{
	static bool ready;
	ready = ready || setlocale(LC_CTYPE, "C.UTF-8") || setlocale(LC_CTYPE, "en_US.UTF-8");
	autofree char *text = text_from_bytes(bytes, strlen(bytes));
	wchar_t *wide = xcalloc((strlen(text) + 1) * sizeof *wide);
	mbstowcs(wide, text, strlen(text));
	for (wchar_t *letter = wide; *letter; letter++)
		*letter = (wchar_t)towlower((wint_t)*letter);
	return wide;
}

const char *allowlist_blocking(const cJSON *allowlist, const char *path)
{
	const cJSON *patterns = json_get(allowlist, "blockedPatterns");
	autofree wchar_t *whole = json_first(patterns) ? lower_case(path) : NULL;
	json_each (pattern, patterns) {
		autofree char *trimmed = text_trim(xstrdup(pattern->valuestring));
		autofree wchar_t *part = lower_case(trimmed);
		if (whole && *part && wcsstr(whole, part))
			return pattern->valuestring;
	}
	return NULL;
}

bool allowlist_extend(cJSON *allowlist, const char *path, bool writable)
{
	json_append(allowlist, "allowedRoots",
	            json_make("{path: %s, allowReadWrite: %p}", path, cJSON_CreateBool(writable)));
	autofree char *file = home_path(ALLOWLIST_FILE);
	autofree char *text = cJSON_Print(allowlist);
	return file_replace(file, text, FILE_SYNCED);
}
