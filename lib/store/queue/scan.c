#include "store/queue/scan.h"

#include "base/file/directory.h"
#include "base/text/text.h"
#include "store/queue/queue.h"
#include "store/queue/spool.h"

static void visit(struct place place, const char *below, place_fn *each, void *context)
{
	autofree char *top = queue_path(place.queue);
	autofree char *directory = format("%s%s", top, below);
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++)
		if (!text_ends(names.items[i], ".raw") && !text_starts(names.items[i], "progress-"))
			strings_add(&place.names, names.items[i]);
	place.directory = directory;
	each(context, &place);
	strings_free(&place.names);
}

static void visit_queue(const char *queue, place_fn *each, void *context)
{
	struct place place = {
	    .queue = queue,
	    .for_agent = text_equal(queue, "incoming") || text_starts(queue, "spool/run-in."),
	    .for_chat = text_starts(queue, "outgoing/") || text_starts(queue, "spool/send-in.")};
	place.state = place.for_agent ? "running" : "sending";
	visit(place, "/cur", each, context);
	place.state = strstr(queue, SPOOL_OFFERS ".") ? "offered"
	              : text_starts(queue, "held/")   ? "held"
	                                              : "waiting";
	visit(place, "/new", each, context);
}

static void visit_queues_in(const char *parent, place_fn *each, void *context)
{
	autofree char *directory = queue_path(parent);
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *queue = format("%s/%s", parent, names.items[i]);
		visit_queue(queue, each, context);
	}
}

void queue_scan_active(place_fn *each, void *context)
{
	visit_queues_in("held", each, context);
	visit_queue("incoming", each, context);
	visit_queues_in("outgoing", each, context);
	visit_queues_in("spool", each, context);
}

void queue_scan(place_fn *each, void *context)
{
	static const char *const parked[] = {"deferred", "failed", "skipped"};
	queue_scan_active(each, context);
	for (size_t i = 0; i < COUNT(parked); i++)
		visit((struct place){.queue = parked[i], .state = parked[i]}, "", each, context);
}
