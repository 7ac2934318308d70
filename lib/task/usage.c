#include "task/usage.h"

#include "task/ledger.h"
#include "task/run_record.h"

#include <sys/param.h>

void usage_add_turn(const cJSON *record, const cJSON *usage)
{
	static const char *const measures[] = {"input", "output", "cost"};
	const char *source =
	    is_unattended(record) ? json_text(record, "source") : record_channel(record);
	autoledger struct ledger ledger = ledger_open();
	cJSON *totals = ledger_section(ledger_section(ledger.day, "sources"), source);
	json_add_number(totals, "turns", 1);
	for (size_t i = 0; i < COUNT(measures); i++)
		json_add_number(totals, measures[i], MAX(json_number(usage, measures[i]), 0));
	ledger_save(&ledger);
}

cJSON *usage_rows(long long days)
{
	autojson cJSON *by_date = ledger_days(days);
	cJSON *rows = cJSON_CreateArray();
	json_each (day, by_date)
		json_each (totals, json_get(day, "sources"))
			cJSON_AddItemToArray(
			    rows, json_make("{date: %s, source: %s, turns: %lld, input: %lld, output: %lld, "
			                    "cost: %f}",
			                    day->string, totals->string, json_integer(totals, "turns"),
			                    json_integer(totals, "input"), json_integer(totals, "output"),
			                    json_number(totals, "cost")));
	return rows;
}
