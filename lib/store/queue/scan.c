#include "store/queue/scan.h"

#include "base/file/directory.h"
#include "base/text/text.h"
#include "store/queue/queue.h"
#include "store/queue/spool.h"

struct visitor {
	void (*each)(void *context, const struct place *place);
	void *context;
};

static void visit(const struct visitor *visitor, const char *queue, const char *below,
                  const char *state)
{
	autofree char *top = queue_path(queue);
	autofree char *directory = format("%s%s", top, below);
	autostrings struct strings names = {0};
	struct place place = {queue, state, directory, {0}};
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++)
		if (!text_ends(names.items[i], ".raw") && !text_starts(names.items[i], "progress-"))
			strings_add(&place.names, names.items[i]);
	visitor->each(visitor->context, &place);
	strings_free(&place.names);
}

static void visit_queue(const struct visitor *visitor, const char *queue)
{
	bool for_agent = text_equal(queue, "incoming") || text_starts(queue, "spool/run-in.");
	visit(visitor, queue, "/cur", for_agent ? "running" : "sending");
	visit(visitor, queue, "/new",
	      strstr(queue, SPOOL_OFFERS ".") ? "offered"
	      : text_starts(queue, "held/")   ? "held"
	                                      : "waiting");
}

static void visit_queues_in(const struct visitor *visitor, const char *parent)
{
	autofree char *directory = queue_path(parent);
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *queue = format("%s/%s", parent, names.items[i]);
		visit_queue(visitor, queue);
	}
}

void survey_under_way(void (*each)(void *context, const struct place *place), void *context)
{
	const struct visitor visitor = {each, context};
	visit_queues_in(&visitor, "held");
	visit_queue(&visitor, "incoming");
	visit_queues_in(&visitor, "outgoing");
	visit_queues_in(&visitor, "spool");
}

void survey(void (*each)(void *context, const struct place *place), void *context)
{
	const struct visitor visitor = {each, context};
	survey_under_way(each, context);
	visit(&visitor, "deferred", "", "deferred");
	visit(&visitor, "failed", "", "failed");
	visit(&visitor, "skipped", "", "skipped");
}
