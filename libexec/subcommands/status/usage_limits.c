#include "usage_limits.h"

#include "base/process/clock.h"
#include "base/text/text.h"
#include "driver/hold.h"
#include "driver/plan_usage.h"

#include <stdio.h>

void limits_describe(cJSON *status)
{
	json_set(status, "holds", holds_active(NULL));
	json_set(status, "plans", plan_usage_read());
}

void limits_print(const cJSON *status)
{
	json_each (plan, json_get(status, "plans")) {
		printf("plan of %s:", plan->string);
		json_each (window, plan) {
			autofree char *length = clock_span(json_integer(window, "length"));
			autofree char *left = clock_span(json_integer(window, "resets") - clock_now());
			printf(" %.0f%% of %s used, resets in %s%s", json_number(window, "used"), length, left,
			       window->next ? ";" : "\n");
		}
	}
	json_each (hold, json_get(status, "holds")) {
		autofree char *why = hold_explain(hold), *line = text_one_line(why);
		printf("held: %s\n", line);
	}
}
