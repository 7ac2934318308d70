#include "channels/whatsapp/echo.h"

#include "access/limit.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/content.h"
#include "channels/whatsapp/account.h"
#include "channels/whatsapp/bridge.h"
#include "store/queue/failed.h"
#include "store/settings/home.h"

#include <unistd.h>

#define ID_START "3EB0" /* as on any linked device */
#define ID_CHOSEN 10    /* hex digits, which a checksum of 8 follows */
#define MARK "❖"        /* not on phones' emoji keyboards */
#define EXCHANGES 20
#define ANSWERED WHATSAPP_STATE "/answered" /* exists from a send until the next message */
#define CAP_NOTICE                                                                                 \
	"This chat has had more than 20 exchanges in a minute, so I may be answering myself. I have "  \
	"set the last message aside: wait a minute, and send /retry if it was yours."

/* The checksum shows that an id is claw's, so no list of sent ids has to be stored. */
char *echo_new_id(const char *nonce)
{
	autofree char *chosen = text_upper(xstrndup(nonce, ID_CHOSEN));
	return format(ID_START "%s%08X", chosen, (unsigned)(text_hash(chosen) >> 16));
}

bool echo_is_our_id(const char *id)
{
	autofree char *ours = text_starts(id, ID_START) ? echo_new_id(id + strlen(ID_START)) : NULL;
	return text_equal(ours, id);
}

char *echo_mark(const char *text, const char *chat)
{
	bool own_chat = !account_is_known() || account_has(chat);
	if (!own_chat && !account_is_personal())
		return xstrdup(text);
	autofree char *path = home_path(ANSWERED);
	if (own_chat)
		file_create(path, "", 0, FILE_UNSYNCED);
	bool starts_block = *text && strchr(">-*`0123456789", *text); /* a quote, list or fence */
	return format(MARK "%s%s", starts_block ? "\n" : *text ? " " : "", text);
}

bool echo_is_marked(const char *text)
{
	return text_starts(text + strspn(text, "*_~`" TEXT_SPACE), MARK);
}

/* Only a message that follows an answer counts, so a backlog or a burst is never capped. */
bool echo_admit(cJSON *record)
{
	static struct limit exchanges = {.each = EXCHANGES, .in_all = EXCHANGES, .window = MINUTE};
	autofree char *path = home_path(ANSWERED);
	enum limit_state room = unlink(path) == 0 ? limit_count(&exchanges, "") : LIMIT_WITHIN;
	if (room == LIMIT_WITHIN ||
	    !failed_keep(record, "incoming", "it may be an echo of claw's own answer"))
		return true;
	log_warn("%s: set aside: claw may be answering itself", record_id(record));
	content_set_notice(record, CAP_NOTICE);
	return room == LIMIT_REACHED;
}
