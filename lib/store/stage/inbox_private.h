/* What the inbox's files call in one another: inbox.c, item.c and piped.c. */
#pragma once

#include "store/stage/inbox.h"

void inbox_begin(void *context); /* takes over what earlier processes left, and watches for more */
void inbox_begin_channel(const char *channel); /* takes only what earlier pipelines held of it */
void inbox_deliver(const char *path, cJSON *record, bool claimed); /* owns `record`; path or NULL */
void inbox_end_input(void *context);
void inbox_check_drained_soon(void);
void inbox_follow_settings(void);
const char *inbox_spool(void); /* ours, made on first use; or NULL with errno */

/* Moves a bad file to queue/failed, and reports it. False, with errno, if it may work later. */
bool inbox_set_aside(const char *path, const char *error);
void inbox_report_set_aside(const char *what, const char *error);

struct item *item_new(const char *stage, const char *path, cJSON *record); /* owns `record` */
bool item_known(const char *path);
size_t items_alive(void);
size_t items_left_for_later(void);   /* how many of them are HELD */
void item_forget(struct item *item); /* frees the item, and leaves its file */

void piped_open(const struct consumer *consumer); /* starts reading stdin */
void piped_close(void);
