#include "installation.h"

#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define LINKS_MAX 40
#define INTERPRETERS_MAX 4

/* Such a path is never followed, or the agent could plant a link to be shown any file. */
static bool agent_can_write(const struct view *view, const char *path)
{
	const struct view_entry *enclosing = view_enclosing(view, path);
	return enclosing && enclosing->mode == VIEW_WRITE;
}

static void show(struct view *view, const char *path)
{
	if (!path_within(path, home_directory()) && !path_within(owner_home(), path) &&
	    !view_shows(view, path))
		view_add(view, VIEW_READ, path);
}

static void show_parts(struct view *view, const char *directory, const char *parts)
{
	autofree char *local = format("%s/.local", owner_home());
	autostrings struct strings names = {0};
	if (!path_within(owner_home(), directory) && !text_equal(directory, local))
		strings_split(&names, parts, " ");
	for (size_t i = 0; i < names.count; i++) {
		autofree char *part = format("%s/%s", directory, names.items[i]);
		autofree char *real = realpath(part, NULL);
		if (real && text_equal(real, part))
			show(view, part);
		else if (real)
			view_add(view, VIEW_LINK, part);
	}
}

/* A home or ~/.local is no package, and holds far more. */
void installation_show_package(struct view *view, const char *directory)
{
	autofree char *prefix = path_parent(directory);
	const char *modules = strstr(directory, "/node_modules/");
	if (view_shows(view, directory))
		return;
	if (modules) {
		autofree char *outermost =
		    format("%.*s/node_modules", (int)(modules - directory), directory);
		show(view, outermost);
	} else if (text_equal(path_base(directory), "bin")) {
		show_parts(view, prefix, "bin lib lib64 libexec include share pyvenv.cfg");
	} else {
		show_parts(view, directory, "node_modules global"); /* for npm's and pnpm's wrappers */
	}
}

/* realpath(3), but it adds each link on the way to the view. NULL if the agent can write one. */
static char *resolve_and_show(struct view *view, const char *path, bool is_program)
{
	autofree char *left = xstrdup(path);
	autofree char *walked = xstrdup("");
	size_t at = 0;
	for (int links = 0; left[at += strspn(left + at, "/")];) {
		int length = (int)strcspn(left + at, "/");
		autofree char *next = format("%s/%.*s", walked, length, left + at);
		char target[PATH_MAX] = "";
		at += (size_t)length;
		if (text_ends(next, "/..") && *walked)
			*strrchr(walked, '/') = '\0';
		if (text_ends(next, "/..") || text_ends(next, "/."))
			continue;
		if (agent_can_write(view, next) || links > LINKS_MAX)
			return NULL;
		if (is_program && !left[at])
			installation_show_package(view, walked);
		if (readlink(next, target, sizeof target - 1) < 0) {
			replace(&walked, xstrdup(next));
			continue;
		}
		if (!view_shows(view, next))
			view_add(view, VIEW_LINK, next);
		if (*target == '/')
			*walked = '\0';
		replace(&left, format("%s%s", target, left + at));
		at = 0;
		links++;
	}
	if (!file_exists(walked))
		return NULL;
	show(view, walked);
	return xstrdup(walked);
}

void installation_show_path(struct view *view, const char *path)
{
	if (path && *path == '/')
		free(resolve_and_show(view, path, false));
}

void installation_show_program(struct view *view, const char *path)
{
	free(resolve_and_show(view, path, true));
}

void installation_hide(struct view *view, const char *path)
{
	autofree char *real = realpath(path, NULL);
	const struct view_entry *enclosing = real ? view_enclosing(view, real) : NULL;
	if (enclosing && enclosing->mode == VIEW_READ && !text_equal(enclosing->path, real))
		view_add(view, VIEW_HIDDEN, real);
}

/* A shim chooses its version by files in the owner's home, so ask its manager on the host. */
static char *resolve_shim(const char *program)
{
	autofree char *directory = path_parent(program);
	autofree char *root = path_parent(directory);
	const char *manager = path_base(root) + (*path_base(root) == '.');
	const char *name = path_base(program);
	if (!text_in(manager, "asdf mise nodenv pyenv rbenv volta") || !text_is_name(name))
		return NULL;
	setenv("CLAW_MANAGER_ROOT", root, 1);
	autofree char *line = format("cd && PATH=$PATH:$CLAW_MANAGER_ROOT/bin:$HOME/.local/bin "
	                             "%s which %s 2>/dev/null </dev/null",
	                             manager, name);
	autobuf struct buf answer = {0};
	FILE *output = popen(line, "r"); /* NOLINT(cert-env33-c): both words are plain names */
	if (output) {
		fd_read(fileno(output), &answer, PATH_MAX);
		pclose(output);
	}
	return answer.length && *answer.data == '/' ? program_find(text_trim(answer.data), NULL) : NULL;
}

static char *locate(struct sandbox *sandbox, const struct view *view, const char *name)
{
	const char *path = json_string(sandbox->variables, "PATH");
	char *found = program_find(name, path);
	char *real =
	    found && *found == '/' && !agent_can_write(view, found) ? resolve_shim(found) : NULL;
	if (!real)
		return found;
	autofree char *directory = path_parent(real);
	autofree char *longer = format("%s%s", directory, path + strcspn(path, ":"));
	sandbox_set_path(sandbox, longer);
	free(found);
	return real;
}

char *installation_interpreter(const char *program)
{
	char start[256] = "";
	autoclose int fd = file_open_regular(program);
	if (read(fd, start, sizeof start - 1) < 2 || !text_starts(start, "#!"))
		return NULL;
	autostrings struct strings words = {0};
	start[strcspn(start, "\n")] = '\0';
	strings_split(&words, start + 2, " \t");
	for (size_t i = 0; i < words.count; i++)
		if (!text_ends(words.items[i], "/env") && *words.items[i] != '-' &&
		    !strchr(words.items[i], '='))
			return xstrdup(words.items[i]);
	return NULL;
}

/* Returns NULL, or the name of an interpreter that is missing; caller frees. */
static char *show_program(struct sandbox *sandbox, struct view *view, const char *path)
{
	autofree char *program = xstrdup(path);
	for (int depth = 0; program && *program == '/' && depth < INTERPRETERS_MAX; depth++) {
		autofree char *real = resolve_and_show(view, program, true);
		autofree char *interpreter = real ? installation_interpreter(real) : NULL;
		replace(&program, interpreter ? locate(sandbox, view, interpreter) : NULL);
		if (interpreter && !program)
			return xstrdup(interpreter);
	}
	return NULL;
}

static void show_if_present(struct sandbox *sandbox, struct view *view, const char *name)
{
	autofree char *program = name ? locate(sandbox, view, name) : NULL;
	free(show_program(sandbox, view, program));
}

/* Moves a shell line's next word to `rewritten`, with ~ as the owner's home. Caller frees. */
static char *take_word(const char **line, struct buf *rewritten)
{
	const char *start = *line + strspn(*line, " \t");
	bool quoted = *start == '"' || *start == '\'';
	size_t length = strcspn(start + quoted, quoted ? "\"'" : TEXT_SPACE ";|&<>");
	autofree char *word = xstrndup(start + quoted, length);
	const char *end = start + quoted + length;
	end += quoted && *end;
	if (text_starts(start, "~/") && !strchr(owner_home(), '\''))
		buf_printf(rewritten, " '%s'%s", owner_home(), word + 1);
	else
		buf_add(rewritten, *line, (size_t)(end - *line));
	*line = end;
	return path_expand(word);
}

/* Shows what models.command.run starts. Any other shell line may be one that the agent wrote. */
static void show_command_provider(struct sandbox *sandbox, struct view *view)
{
	const char *whole = setting_text("models.command.run"), *line = whole;
	if (!line)
		return;
	autobuf struct buf rewritten = {0};
	autofree char *program = take_word(&line, &rewritten);
	show_if_present(sandbox, view, program);
	if (text_in(path_base(program), "sh bash python python3 node bun ruby perl")) {
		autofree char *script = take_word(&line, &rewritten);
		if (!path_is_directory(script))
			installation_show_path(view, script);
	}
	buf_puts(&rewritten, line);
	char **last = sandbox->command.items + sandbox->command.count - 1;
	if (text_equal(*last, whole))
		replace(last, buf_take(&rewritten));
}

char *installation_show(struct sandbox *sandbox, struct view *view)
{
	char **command = sandbox->command.items;
	autofree char *agent = provider_program(sandbox->manifest);
	if (!text_equal(agent, *command))
		show_if_present(sandbox, view, agent);
	if (text_equal(sandbox->provider, "command"))
		show_command_provider(sandbox, view);
	show_if_present(sandbox, view, "agent-browser");

	char *program = locate(sandbox, view, *command);
	if (!program)
		return format("cannot run %s: there is no such program", *command);
	replace(command, program);
	autofree char *missing = show_program(sandbox, view, program);
	return missing ? format("cannot run %s: its interpreter %s is missing; if it is installed, put "
	                        "its directory in models.env.PATH",
	                        program, missing)
	               : NULL;
}
