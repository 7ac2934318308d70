/* claw-send: delivers replies, in order within a chat. One slow chat does not delay another. */
#include "access/alert.h"
#include "base/file/file.h"
#include "base/text/text.h"
#include "chat.h"
#include "delivery.h"
#include "preview.h"
#include "preview_cleanup.h"
#include "status_call.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/settings/settings.h"
#include "store/stage/inbox.h"
#include "store/stage/stage.h"

#include <unistd.h>

#define STOP_WITHIN (3 * SECOND)
#define TIME_TO_LAND (2 * SECOND) /* of that, for the last parts begun */
#define PATIENCE_AT_END (20 * SECOND)
#define CHECK_EVERY 5

static const char usage[] = "usage: claw-send [--no-keep | -q [--once [--stay]]]\n"
                            "Deliver each record on stdin to its chat.\n\n"
                            "  -q, --queue  read queue/outgoing, not stdin\n"
                            "  --once       exit when nothing waits\n"
                            "  --stay       but not before stdin ends\n"
                            "  --no-keep    keep no copy on disk\n";

static struct timer ending;
static long long stop_by;
static int status = EX_OK;

static bool print_for_terminal(const cJSON *record)
{
	autobuf struct buf text = {0};
	autofree char *choices = delivery_typed_buttons(record);
	buf_puts(&text, record_message(record));
	buf_paragraph(&text, choices);
	json_each (file, json_get(record, "files"))
		buf_paragraph(&text, json_text(file, "path"));
	buf_puts(&text, "\n");
	autofree char *safe = isatty(STDOUT_FILENO) ? text_for_terminal(text.data) : buf_take(&text);
	return fd_write(STDOUT_FILENO, safe, strlen(safe));
}

/* A channel that is not ours finds its replies in its own queue, as it would under -q. */
static void pass_on(struct item *item)
{
	enum claim claim = item_claim(item, false);
	if (claim == CLAIM_VOID)
		return;
	autofree char *queue = queue_outgoing(item->record);
	bool terminal = json_is(item->record, "channel", CHANNEL_CLI);
	if (claim != CLAIM_OURS ||
	    !(terminal ? print_for_terminal(item->record) : queue_put(queue, item->record)))
		die(EX_TEMPFAIL, "%s: cannot pass it on: %s", record_id(item->record), strerror(errno));
	item_finish(item, true);
}

/* The notice quotes nothing, as the filter may be there to keep those words from the chat. */
static void hold_back(struct item *item)
{
	enum claim claim = item_claim(item, false);
	if (claim == CLAIM_VOID)
		return;
	const char *id = record_id(item->record), *why = "a filter may have dropped it";
	autofree char *text =
	    format("A reply was held back: claw's pipeline ended, and %s. To send it, "
	           "the owner runs `claw queue retry %s`.",
	           why, id);
	autojson cJSON *notice = record_reply(item->record, text);
	autofree char *once = format("held-%016llx", (unsigned long long)text_hash(id));
	json_set_string(notice, "id", once); /* a crash may bring us here again */
	json_set_string(notice, "kind", "notice");
	if (claim != CLAIM_OURS || !failed_keep(item->record, "outgoing", why) || !inbox_add(notice))
		die(EX_TEMPFAIL, "%s: cannot hold it back: %s", id, strerror(errno));
	item_finish(item, true);
}

static void arrived(struct item *item)
{
	const struct channel *channel = channel_named(record_channel(item->record));
	if (record_is_doubtful(item->record)) {
		hold_back(item);
	} else if (channel) {
		previews_make_way(item->record);
		chat_add(channel, item);
	} else {
		pass_on(item);
	}
}

static void set_aside(const char *reason)
{
	autojson cJSON *alert = alert_set_aside(reason);
	if (alert)
		inbox_add(alert);
}

/* With no more input to wait for, an unreachable platform must not keep us for ever. */
static void leave_if_stuck(void *context)
{
	if (!chats_all_stuck_for(PATIENCE_AT_END)) {
		timer_start(&ending, SECOND, leave_if_stuck, NULL);
		return;
	}
	log_warn(wiring.no_keep ? "giving up on what could not be sent"
	                        : "leaving what could not be sent for the next claw-send");
	loop_exit(EX_TEMPFAIL);
}

static void input_ended(void)
{
	if (!stop_by)
		timer_start(&ending, SECOND, leave_if_stuck, NULL);
}

static void leave_when_quiet(void *context)
{
	previews_end();
	if (stop_by - clock_steady() < TIME_TO_LAND)
		chats_close();
	if ((chats_sending() || errands_running() || litter_due()) && clock_steady() < stop_by)
		timer_start(&ending, CHECK_EVERY, leave_when_quiet, NULL);
	else
		loop_exit(status);
}

/* A part in flight would be repeated, and the runner's last notice has only just been queued. */
static void stop(void)
{
	if (!stop_by)
		stop_by = clock_steady() + STOP_WITHIN;
	timer_start(&ending, CHECK_EVERY, leave_when_quiet, NULL);
}

static void drained(int blamed)
{
	status = blamed;
	if (!stop_by)
		stop_by = clock_steady() + STOP_WITHIN;
	leave_when_quiet(NULL);
}

int main(int argc, char **argv)
{
	static struct consumer consumer = {
	    .stage = "send",
	    .lock = "outgoing",
	    .follows_queues = true,
	    .arrived = arrived,
	    .progress = preview_show,
	    .set_aside = set_aside,
	    .beginning = litter_inherit,
	    .input_ended = input_ended,
	    .drained = drained,
	};
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){CONSUMER_OPTIONS, {0}});
	stage_start("queue", stop);
	for (size_t i = 0; channels[i]; i++)
		strings_take(&consumer.queues, format("outgoing/%s", channels[i]->name));
	inbox_open(&consumer);
	return loop_run();
}
