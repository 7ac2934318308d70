/* `claw usage`: turns, tokens and cost, by day and source. */
#include "task/usage.h"
#include "base/process/program.h"
#include "store/settings/settings.h"
#include "task/daily_cap.h"

#include <stdio.h>

#define DAYS_MAX 100000
#define JSON 0x100

static void print_row(const cJSON *row)
{
	printf("%-10s  %-10s %7lld %12lld %10lld %9.2f\n", json_text(row, "date"),
	       json_text(row, "source"), json_integer(row, "turns"), json_integer(row, "input"),
	       json_integer(row, "output"), json_number(row, "cost"));
}

static void print_report(const cJSON *rows)
{
	static const char *const measures[] = {"turns", "input", "output", "cost"};
	autojson cJSON *total = json_make("{date: total}");
	puts("date        source       turns        input     output  cost ($)");
	json_each (row, rows) {
		print_row(row);
		for (size_t i = 0; i < COUNT(measures); i++)
			json_add_number(total, measures[i], json_number(row, measures[i]));
	}
	print_row(total);
	long long cap = setting_count("monitoring.daily_turns");
	printf("\nUnattended turns today: %lld", daily_cap_spent());
	if (cap)
		printf(" of %lld", cap);
	printf(". Held back: %zu.\n", daily_cap_deferred_count());
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
	    {"count", required_argument, NULL, 'n'}, {"json", no_argument, NULL, JSON}, {0}};
	program_start_helper(argv, "usage: claw usage [-n DAYS] [--json]\n");
	program_set_name("claw usage");
	long days = 30;
	bool json = false;
	for (int option; (option = program_option(argc, argv, options)) != -1;) {
		char *end;
		if (option == JSON)
			json = true;
		else if ((days = strtol(optarg, &end, 10)) < 1 || days > DAYS_MAX || *end)
			program_misuse("-n takes a number from 1 to %d", DAYS_MAX);
	}
	if (optind < argc)
		program_misuse("unexpected argument '%s'", argv[optind]);
	settings_open(NULL);
	autojson cJSON *rows = usage_rows(days);
	if (!json)
		print_report(rows);
	json_each (row, json ? rows : NULL)
		if (!json_puts(row))
			return EX_IOERR;
	return program_flush();
}
