#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "markup/markup.h"
#include "store/record/record.h"
#include "store/settings/manifest.h"
#include "store/settings/settings.h"

#include <unistd.h>

static const char usage[] =
    "usage: claw-format [--channel NAME] [--literal]\n"
    "Print the Markdown on stdin as a platform's messages, one JSON line each.\n\n"
    "  -c, --channel NAME  the platform; the default is telegram\n"
    "  -l, --literal       the input is plain text, not Markdown\n";

int main(int argc, char **argv)
{
	static const struct option options[] = {
	    {"channel", required_argument, NULL, 'c'}, {"literal", no_argument, NULL, 'l'}, {0}};
	struct markup markup = {.channel = "telegram"};
	program_start(argv, usage);
	for (int option; (option = program_option(argc, argv, options)) != -1;) {
		if (option == 'c')
			markup.channel = text_lower(optarg);
		markup.literal |= option == 'l';
	}
	if (optind < argc)
		program_misuse("unexpected argument %s", argv[optind]);
	if (!manifest_find(CHANNEL_MANIFESTS, markup.channel))
		program_misuse("no channel %s: choose from %s", markup.channel,
		               manifest_names(CHANNEL_MANIFESTS));
	settings_open("queue");
	markup.limit = (size_t)setting_count("channels.%s.chunk_limit", markup.channel);

	autobuf struct buf input = {0};
	if (!fd_read(STDIN_FILENO, &input, RECORD_MESSAGE_MAX)) {
		if (errno == EFBIG)
			die(EX_DATAERR, "the input is over the limit of %zu MiB", RECORD_MESSAGE_MAX >> 20);
		die(EX_IOERR, "cannot read: %s", strerror(errno));
	}
	autofree char *text = text_from_bytes(buf_text(&input), input.length);
	markup.markdown = text;
	autojson cJSON *parts = markup_parts(&markup);
	autobuf struct buf output = {0};
	json_each (part, parts) {
		autofree char *line = json_print(part);
		buf_puts(&output, line);
		buf_puts(&output, "\n");
	}
	if (!fd_write(STDOUT_FILENO, output.data, output.length) && errno != EPIPE)
		die(EX_IOERR, "cannot write: %s", strerror(errno));
	return EX_OK;
}
