#include "login_file.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/process/loop.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/settings/home.h"
#include "toml.h"
#include "workspace/beneath.h"

#include <unistd.h>

#define REWRITE_TIME 100 /* that an agent may take to rewrite its file in place */

void login_file_free(struct login_file *file)
{
	free(file->name);
	free(file->original);
	free(file->copy);
}

struct login_file login_file_of(const cJSON *manifest, const cJSON *line)
{
	char *rest = xstrdup(line->valuestring);
	struct login_file file = {.provider = manifest->string, .name = strsep(&rest, " ")};
	for (char *word; !file.only && !file.except && (word = strsep(&rest, " "));) {
		if (*word && !text_in(word, rest ? "tokens in_home only except" : "tokens in_home"))
			die(EX_CONFIG, "%s's manifest has a misplaced '%s' in login_file %s", manifest->string,
			    word, file.name);
		file.holds_tokens |= text_equal(word, "tokens");
		file.in_home |= text_equal(word, "in_home");
		file.only = text_equal(word, "only") ? rest : NULL;
		file.except = text_equal(word, "except") ? rest : NULL;
	}
	const char *own = manifest_value(manifest, "directory");
	bool moved = owner_variable(manifest_value(manifest, "directory_variable"));
	autofree char *directory =
	    own && (moved || !file.in_home) ? provider_directory(manifest) : path_expand("~");
	file.original = format("%s/%s", directory, file.name);
	file.copy = format("%s/%s", own && !file.in_home ? own : ".", file.name);
	return file;
}

/* Some agents allow comments in their JSON, and a comma after the last member. */
static cJSON *parse_loose_json(const char *text)
{
	autofree char *strict = xstrdup(text);
	bool in_string = false;
	cJSON_Minify(strict);
	for (char *at = strict; *at; at++)
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '"')
			in_string = !in_string;
		else if (!in_string && *at == ',' && strspn(at + 1, "]}"))
			*at = ' ';
	return *strict ? json_parse(strict, strlen(strict), NULL) : cJSON_CreateObject();
}

cJSON *login_file_parse(const struct login_file *file, const char *text)
{
	if (!text)
		return NULL;
	if (text_ends(file->name, ".toml"))
		return toml_parse(text);
	if (!text_ends(file->name, ".json") && !file->only && !file->except)
		return cJSON_CreateString(text);
	cJSON *content = parse_loose_json(text);
	if (cJSON_IsObject(content))
		return content;
	cJSON_Delete(content);
	return NULL;
}

void login_file_remove_keys(const struct login_file *file, cJSON *content, bool lent)
{
	json_each_removable (member, content)
		if (lent == (file->only ? text_matches(member->string, file->only)
		                        : !text_matches(member->string, file->except)))
			json_remove(content, member);
}

cJSON *login_file_read(const struct login_file *file)
{
	autofree char *text = file_text(file->original);
	if (!text && (errno == ENOENT || errno == ENOTDIR))
		return NULL;
	cJSON *content = login_file_parse(file, text);
	if (!content || (file->holds_tokens && !*text)) {
		cJSON_Delete(content);
		poll(NULL, 0, REWRITE_TIME);
		replace(&text, file_text(file->original));
		content = login_file_parse(file, text);
	}
	if (!content)
		die(EX_CONFIG, "cannot read %s: %s", file->original,
		    text ? "it has a mistake of syntax" : strerror(errno));
	login_file_remove_keys(file, content, false);
	return content;
}

char *login_file_print(const struct login_file *file, const cJSON *content)
{
	return cJSON_IsString(content)          ? xstrdup(content->valuestring)
	       : text_ends(file->name, ".toml") ? toml_print(content)
	                                        : json_print(content);
}

/* NULL if nothing is left. Caller frees. */
static char *with_agents_own(const struct login_file *file, const char *held, const cJSON *content)
{
	autojson cJSON *merged = login_file_parse(file, held);
	if (!merged)
		merged = cJSON_CreateObject();
	login_file_remove_keys(file, merged, true);
	json_each (member, content)
		json_set(merged, member->string, json_copy(member));
	return content || json_first(merged) ? login_file_print(file, merged) : NULL;
}

void login_file_write(const struct sandbox *sandbox, const struct login_file *file,
                      const cJSON *content)
{
	autofree char *record = home_path("state/workspaces/%s/login/%s-%s", sandbox->workspace,
	                                  file->provider, file->name);
	autofree char *lent_before = file_text(record);
	autofree char *text = content ? login_file_print(file, content) : NULL;
	autofree char *digest = text ? text_digest("%s", text) : NULL;
	bool changed = !text_equal(digest, lent_before);
	if (!changed && !content)
		return;
	autofree char *held = beneath_read(sandbox->home, file->copy);
	if (!changed && held && (!file->holds_tokens || text_equal(held, text)))
		return;
	if (file->only)
		replace(&text, with_agents_own(file, held, content));
	if (!beneath_write(sandbox->home, file->copy, text) ||
	    (digest ? !file_replace(record, digest, FILE_UNSYNCED) : unlink(record)))
		die(EX_TEMPFAIL, "cannot write %s in %s: %s", file->copy, sandbox->home, strerror(errno));
}
