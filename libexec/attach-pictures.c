/* Copies the files that an answer shows as pictures into the queue, like `claw notify --file`. */
#include "base/process/program.h"
#include "base/text/text.h"
#include "markup/document.h"
#include "net/destination.h"
#include "store/record/record.h"
#include "store/settings/settings.h"
#include "workspace/agent_file.h"
#include "workspace/rate_limit.h"

static const char usage[] = "usage: attach-pictures WORKSPACE CHANNEL <MARKDOWN\n"
                            "Print {files, problems}.\n";

/* NULL for the address of anything but a file here. Caller frees. */
static char *path_of(const char *url)
{
	const char *path = text_starts(url, "file:///") ? url + strlen("file://") : url;
	bool is_remote = text_starts(path, "//") || path[strcspn(path, ":/")] == ':';
	return *path && !is_remote ? percent_decode(path, strlen(path)) : NULL;
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	if (argc - optind != 2)
		program_misuse("give a workspace and a channel");
	settings_open(NULL);
	const char *workspace = argv[optind];
	autojson cJSON *reply = json_make("{channel: %s, files: []}", argv[optind + 1]);
	cJSON *files = json_get(reply, "files");
	autofree char *markdown = record_read_stdin(), *clean = text_for_terminal(markdown);
	struct document document = {0};
	document_from_markdown(&document, clean, (struct layout){.bullet = ""});

	autostrings struct strings tried = {0};
	autobuf struct buf problems = {0};
	for (size_t i = 0; i < document.pictures.count && tried.count <= AGENT_FILES_MAX; i++) {
		const char *url = document.pictures.items[i];
		autofree char *path = path_of(url);
		if (!path || strings_have(&tried, url))
			continue;
		if (!tried.count)
			rate_limit_require_room(workspace, reply, true);
		strings_add(&tried, url);
		autofree char *problem = agent_file_attach(reply, workspace, NULL, path);
		if (problem)
			buf_printf(&problems, "%s%s", problems.length ? "\n" : "", problem);
		else
			json_set_string(cJSON_GetArrayItem(files, cJSON_GetArraySize(files) - 1), "link", url);
	}
	document_free(&document);
	autojson cJSON *result = json_make("{files: %p, problems: %s}",
	                                   files->child ? json_copy(files) : NULL, problems.data);
	return json_puts(result) ? EX_OK : EX_IOERR;
}
