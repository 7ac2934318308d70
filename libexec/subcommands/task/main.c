/* `claw task`, for the owner at a shell, for /tasks, and for the agent with CLAW_CONFINED set. */
#include "base/process/program.h"
#include "base/process/zone.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "manage.h"
#include "store/settings/settings.h"
#include "task/when.h"
#include "view.h"
#include "workspace/workspace.h"

#include <stdio.h>
#include <unistd.h>

#define COUNT_MAX 100000

static const char usage[] =
    "usage: claw task add (--at TIME | --every DURATION | --cron EXPR) [OPTION...] PROMPT\n"
    "       claw task edit NAME [OPTION...] [PROMPT]\n"
    "       claw task list | show NAME | log [NAME] [-n COUNT]    (each takes --json)\n"
    "       claw task pause | resume | cancel | run NAME\n"
    "       claw task next --cron EXPR [--tz ZONE] [--from TIME] [-n COUNT]\n\n"
    "  --at TIME         17:00, 5pm, 'tomorrow 08:30', 'fri noon', +45m, or ISO 8601\n"
    "  --every DURATION  15m, 2h, 1d\n"
    "  --cron EXPR       five fields, or @daily and the like\n"
    "  --tz ZONE         the default is the owner's\n"
    "  --name NAME       the default is made up\n"
    "  --isolated        run in a fresh session; --no-isolated undoes it\n"
    "  --provider NAME   the agent, for this task alone\n"
    "  --model MODEL     the model, for this task alone; the task then keeps its provider too\n"
    "  --gate COMMAND    a check to run first. If it fails, the agent is not called. If it\n"
    "                    succeeds, what it prints is added to the prompt\n"
    "  --sandbox-gate COMMAND  a gate that runs in the sandbox, as all that an agent adds do\n"
    "  -w, --workspace NAME  the default is main\n\n"
    "A PROMPT of - is read from stdin. An empty value removes an option.\n";

enum {
	FIELD = 0x100, /* plus the index in `fields` */
	NAME = 0x200,
	FROM,
	JSON,
	ISOLATED,
	NOT_ISOLATED,
};

static const char *const fields[] = {"at",    "every", "cron",         "tz",      "prompt",
                                     "model", "gate",  "sandbox_gate", "provider"};

static const struct option options[] = {
    {"at", required_argument, NULL, FIELD},
    {"every", required_argument, NULL, FIELD + 1},
    {"cron", required_argument, NULL, FIELD + 2},
    {"tz", required_argument, NULL, FIELD + 3},
    {"prompt", required_argument, NULL, FIELD + 4},
    {"model", required_argument, NULL, FIELD + 5},
    {"workspace", required_argument, NULL, 'w'},
    {"gate", required_argument, NULL, FIELD + 6},
    {"sandbox-gate", required_argument, NULL, FIELD + 7},
    {"provider", required_argument, NULL, FIELD + 8},
    {"name", required_argument, NULL, NAME},
    {"from", required_argument, NULL, FROM},
    {"count", required_argument, NULL, 'n'},
    {"json", no_argument, NULL, JSON},
    {"isolated", no_argument, NULL, ISOLATED},
    {"no-isolated", no_argument, NULL, NOT_ISOLATED},
    {0},
};

static cJSON *changes; /* the fields that the options set */
static struct strings operands;
static const char *name, *from;
static long count;
static bool json;

static void set_text(const char *key, const char *bytes, size_t length)
{
	if (!utf8_is_valid(bytes, length))
		die(EX_DATAERR, "the %s is " NOT_UTF8, key);
	autofree char *text = text_unix_lines(text_from_bytes(bytes, length));
	if (json_get(changes, key))
		program_misuse("the %s is given twice", key);
	json_set_string(changes, key, text);
}

static void take_option(int option)
{
	char *end = "";
	if (option == NAME)
		name = optarg;
	else if (option == FROM)
		from = optarg;
	else if (option == JSON)
		json = true;
	else if (option == ISOLATED || option == NOT_ISOLATED)
		json_set(changes, "isolated", cJSON_CreateBool(option == ISOLATED));
	else if (option == 'w')
		set_text("workspace", optarg, strlen(optarg));
	else if (option != 'n')
		set_text(fields[option - FIELD], optarg, strlen(optarg));
	else if ((count = strtol(optarg, &end, 10)) < 1 || count > COUNT_MAX || *end)
		program_misuse("-n takes a number from 1 to %d", COUNT_MAX);
}

/* Options may follow operands, as models often put them. */
static void read_arguments(int argc, char **argv)
{
	changes = cJSON_CreateObject();
	while (optind < argc && !text_equal(argv[optind], "--")) {
		if (argv[optind][0] == '-' && argv[optind][1] && argv[optind][1] != ' ')
			take_option(program_option(argc, argv, options));
		else
			strings_add(&operands, argv[optind++]);
	}
	while (++optind < argc)
		strings_add(&operands, argv[optind]);
}

static void read_prompt(size_t first, bool needed)
{
	autobuf struct buf text = {0};
	for (size_t i = first; i < operands.count; i++)
		buf_printf(&text, "%s%s", i > first ? " " : "", operands.items[i]);
	needed &= !text.length && !json_get(changes, "prompt") && !isatty(STDIN_FILENO);
	if (needed || text_equal(text.data, "-")) {
		buf_free(&text);
		if (!fd_read(STDIN_FILENO, &text, TASK_PROMPT_MAX))
			die(EX_DATAERR, "cannot read a prompt of at most %d bytes: %s", TASK_PROMPT_MAX,
			    strerror(errno));
	}
	if (text.length)
		set_text("prompt", text.data, text.length);
}

static void print_next(void)
{
	autotask struct task task = {0};
	json_set_string(changes, "prompt", "none");
	autofree char *error = task_make(&task, "next", changes, calendar_now());
	time_t after = task.since;
	autofree char *midnight = format("%s 00:00", from ? from : "");
	if (!error && from && (error = when_moment(midnight, task.zone, task.since, &after)))
		replace(&error, when_moment(from, task.zone, task.since, &after));
	if (!error && from) { /* relative times count from there too */
		task_free(&task);
		error = task_make(&task, "next", changes, after);
	}
	if (!error && !task.zone)
		error = zone_variable_error();
	if (error)
		die(EX_USAGE, "%s", error);
	after = task.at ? task.at : task_next(&task, after);
	for (long left = count ? count : 5; left-- && after < NEVER;) {
		autofree char *iso = calendar_iso(task.zone, after);
		puts(iso);
		after = task.at ? NEVER : task_next(&task, after);
	}
}

/* Prints the `last` rows, or all if that is 0, and frees them. */
static void print_rows(cJSON *rows, char *(*as_text)(const cJSON *row), long last)
{
	long skipped = last ? cJSON_GetArraySize(rows) - last : 0;
	json_each (row, rows) {
		autofree char *line = skipped-- > 0 ? NULL : json ? json_print(row) : as_text(row);
		if (line)
			puts(line);
	}
	cJSON_Delete(rows);
}

static char *log_row(const cJSON *entry)
{
	autofree char *row =
	    format("%s %-14s %-9s %s", json_text(entry, "time"), json_text(entry, "task"),
	           json_text(entry, "outcome"), json_text(entry, "detail"));
	return text_trim(text_one_line(row));
}

static void print_for_chat(void)
{
	autojson cJSON *views = manage_list();
	autojson cJSON *reply = view_for_chat(views);
	autofree char *line = json_print(reply);
	puts(line);
}

static void run_verb(const char *verb, const char *first)
{
	bool takes_name = text_in(verb, "show pause resume run cancel rm remove delete");
	size_t most = text_in(verb, "add edit")               ? SIZE_MAX
	              : takes_name || text_equal(verb, "log") ? 2
	                                                      : 1;
	if (!first && (takes_name || text_equal(verb, "edit")))
		program_misuse("%s needs the name of a task", verb);
	if (operands.count > most)
		program_misuse("unexpected argument '%s'", operands.items[most]);
	if ((changes->child && !text_in(verb, "add edit next")) || (name && !text_equal(verb, "add")) ||
	    (from && !text_equal(verb, "next")))
		program_misuse("%s does not take that option", verb);

	if (text_equal(verb, "show")) {
		manage_show(first, json);
	} else if (text_in(verb, "pause resume")) {
		manage_pause(first, text_equal(verb, "pause"), json);
	} else if (text_equal(verb, "run")) {
		manage_run(first);
	} else if (takes_name) {
		manage_cancel(first);
	} else if (text_equal(verb, "add")) {
		read_prompt(1, true);
		manage_add(name, changes, json);
	} else if (text_equal(verb, "edit")) {
		read_prompt(2, false);
		manage_edit(first, changes, json);
	} else if (text_in(verb, "list ls")) {
		print_rows(manage_list(), view_row, 0);
	} else if (text_equal(verb, "log")) {
		print_rows(manage_log(first), log_row, count ? count : 50);
	} else if (text_equal(verb, "next")) {
		print_next();
	} else if (text_equal(verb, "chat")) {
		print_for_chat();
	} else {
		program_misuse("there is no verb '%s'", verb);
	}
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_set_name("claw task");
	read_arguments(argc, argv);
	settings_open(NULL);
	manage_confine(workspace_of_request());
	autofree char *verb = text_lower(xstrdup(operands.count ? operands.items[0] : "list"));
	run_verb(verb, operands.count ? operands.items[1] : NULL);
	return program_flush();
}
