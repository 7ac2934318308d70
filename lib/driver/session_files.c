#include "driver/session_files.h"

#include "base/file/file.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "driver/driver.h"
#include "driver/provider.h"
#include "store/settings/settings.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <glob.h>

#define NOT_FOUND 3
#define UUID_LENGTH 36

static char *result; /* what to print if the script succeeds */

static void script_ended(void *context, struct child *child)
{
	autofree char *reason = child_failure(child);
	if (child->status == NOT_FOUND)
		driver_fail("session", "there is no session %s", result);
	else if (child->status)
		driver_fail("other", "cannot change the agent's sessions: %s", reason);
	else
		driver_done(result);
}

static void run_script(const char *provider, const struct session_files *files, const char *body,
                       const char *id, const char *name, const struct buf *input)
{
	const cJSON *manifest = manifest_find(DRIVER_MANIFESTS, provider);
	autofree char *script =
	    format("set -e; umask 077; id=$1 name=$2 sessions=${%s:-$HOME/%s}/%s\n%s",
	           manifest_value(manifest, "directory_variable"),
	           manifest_value(manifest, "directory"), files->directory, body);
	autostrings struct strings argv = {0};
	strings_add(&argv, "/bin/sh", "-c", script, "sh", id, name);
	driver_launch_with_input((struct child_plan){.argv = argv.items, .exited = script_ended},
	                         buf_text(input), input->length);
}

void session_files_remove(const char *provider, const struct session_files *files, const char *id)
{
	run_script(provider, files, files->remove, id, "", &(struct buf){0});
}

static char *host_sessions(const char *provider, const struct session_files *files)
{
	const char *chosen = files->setting ? setting_text("%s", files->setting) : NULL;
	if (chosen)
		return xstrdup(chosen);
	autofree char *own = provider_directory(manifest_find(DRIVER_MANIFESTS, provider));
	return format("%s/%s", own, files->directory);
}

/* A file is in its usual place below the directory of sessions, or directly in it. */
void session_files_find(const char *provider, const struct session_files *files, const char *id,
                        struct strings *paths)
{
	autofree char *directory = host_sessions(provider, files);
	autobuf struct buf literal = {0};
	for (const char *at = directory; *at; at++)
		buf_printf(&literal, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
	const char *starts[] = {files->prefix, path_base(files->prefix)};
	autostrings struct strings by_time = {0};
	for (size_t i = 0; i < COUNT(starts); i++) {
		autofree char *pattern = format("%s/%s%s%s", literal.data, starts[i], id, files->suffix);
		glob_t found = {0};
		glob(pattern, 0, NULL, &found);
		for (size_t n = 0; n < found.gl_pathc; n++) {
			struct stat status;
			if (stat(found.gl_pathv[n], &status) == 0)
				strings_take(&by_time,
				             format("%020lld %s", platform_modified(&status), found.gl_pathv[n]));
		}
		globfree(&found);
	}
	strings_sort(&by_time);
	for (size_t i = by_time.count; i-- > 0;)
		strings_add(paths, strchr(by_time.items[i], ' ') + 1);
}

/* Replaces the end of the UUID with a hash of the content, all through it. Returns the new id. */
static char *renumber(struct buf *content, const char *id)
{
	if (strlen(id) != UUID_LENGTH)
		return xstrdup(id);
	char *new_id =
	    format("%.24s%012llx", id, (unsigned long long)text_hash(buf_text(content)) >> 16);
	autofree char *value = format("\"%s\"", id);
	for (char *at = content->data; at && (at = strstr(at, value)); at += strlen(value))
		memcpy(at + 1, new_id, UUID_LENGTH);
	return new_id;
}

void session_files_import(const char *provider, const struct session_files *files, const char *id)
{
	if (workspace_is_shared(driver_workspace())) {
		driver_fail("other", NO_IMPORT_WHEN_SHARED);
		return;
	}
	autofree char *directory = host_sessions(provider, files);
	autostrings struct strings found = {0};
	session_files_find(provider, files, id, &found);
	/* A session that was continued in another working directory has several; the newest wins. */
	char *path = found.count ? found.items[0] : NULL;
	autobuf struct buf content = {0};
	if (path && !file_read(path, &content, SESSION_MAX)) {
		driver_fail("other", "cannot read %s: %s", path, strerror(errno));
		return;
	}
	/*
	 * The copy's id depends on the original's content. So newer turns make another copy, an
	 * unchanged original leads back to its copy, and no turn that ran in a copy is overwritten.
	 */
	result = !path ? xstrdup(id) : files->adapt ? files->adapt(&content) : renumber(&content, id);
	autofree char *name = xstrdup("");
	if (path) {
		path[strlen(path) - strlen(id) - strlen(files->suffix)] = '\0';
		replace(&name, format("%s%s%s", path + strlen(directory) + 1, result, files->suffix));
	}
	autofree char *script =
	    format("for file in \"$sessions\"/%s\"$id\"%s; do [ ! -f \"$file\" ] || exit 0; done\n"
	           "[ -n \"$name\" ] || exit %d\n"
	           "file=%s; mkdir -p \"${file%%/*}\"; trap 'rm -f \"$file.new\"' EXIT\n"
	           "cat >\"$file.new\"; mv \"$file.new\" \"$file\"",
	           files->prefix, files->suffix, NOT_FOUND, files->target);
	run_script(provider, files, script, result, name, &content);
}
