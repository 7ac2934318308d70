#include "base/process/program.h"

#include "base/file/path.h"
#include "base/text/json.h"
#include "base/text/text.h"

#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *invoked_as, *name, *help;

void program_start(char **argv, const char *usage)
{
	invoked_as = argv[0];
	name = path_base(argv[0]);
	help = usage;
	log_name_program(name);
	cJSON_InitHooks(&(cJSON_Hooks){xmalloc, free});
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* If stdin, stdout or stderr were closed, the next file that we open would take its place. */
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
			exit(EX_OSERR);
}

void program_start_helper(char **argv, const char *usage)
{
	program_start(argv, usage);
	log_name_program("claw");
}

void program_set_name(const char *command)
{
	name = command;
}

void program_misuse(const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *mistake = vformat(template, values);
	va_end(values);
	die(EX_USAGE, "%s; try '%s --help'", mistake, name);
}

int program_option(int argc, char **argv, const struct option options[])
{
	enum {
		VERSION = 0x1000
	};
	struct option all[32] = {{"help", no_argument, NULL, 'h'},
	                         {"version", no_argument, NULL, VERSION}};
	autobuf struct buf letters = {0};
	buf_puts(&letters, "+:h");
	for (size_t i = 0; options && options[i].name; i++) {
		all[i + 2] = options[i];
		if (options[i].val < 128 && isalnum(options[i].val))
			buf_printf(&letters, "%c%s", options[i].val, options[i].has_arg ? ":" : "");
	}

	const char *word = argv[optind];
	int option = getopt_long(argc, argv, letters.data, all, NULL);
	if (option == '?' || option == ':')
		program_misuse(option == '?' ? "unknown option %s" : "%s needs a value", word);
	if (option == 'h')
		exit(fputs(help, stdout) < 0 ? EX_IOERR : EX_OK);
	if (option == VERSION)
		exit(printf("%s %s\n", name, CLAW_VERSION) < 0 ? EX_IOERR : EX_OK);
	return option;
}

int program_flush(void)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return EX_OK;
	if (errno != EPIPE) /* the reader has all that it wants */
		log_in(NULL, LOG_ERROR, "cannot write: %s", strerror(errno));
	return EX_IOERR;
}

static bool is_program(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *program_find(const char *wanted, const char *path)
{
	if (strchr(wanted, '/'))
		return is_program(wanted) ? xstrdup(wanted) : NULL;
	autostrings struct strings directories = {0};
	strings_split(&directories, path ? path : "/usr/bin:/bin", ":");
	for (size_t i = 0; i < directories.count; i++) {
		autofree char *candidate = format("%s/%s", directories.items[i], wanted);
		if (is_program(candidate))
			return xstrdup(candidate);
	}
	return NULL;
}

static char *find_prefix(void)
{
	autofree char *found = program_find(invoked_as, getenv("PATH"));
	char *prefix = found ? realpath(found, NULL) : NULL;
	for (char *slash; prefix && (slash = strrchr(prefix, '/'));) {
		*slash = '\0';
		autofree char *libexec = format("%s/libexec/claw", prefix);
		if (access(libexec, F_OK) == 0)
			return prefix;
	}
	die(EX_CONFIG, "cannot find libexec/claw near %s; install claw again", invoked_as);
}

char *program_path(const char *template, ...)
{
	static char *prefix;
	if (!prefix)
		prefix = find_prefix();
	va_list values;
	va_start(values, template);
	autofree char *inside = vformat(template, values);
	va_end(values);
	return format("%s/%s", prefix, inside);
}
