/* settings.json, checked, with the variables and defaults applied. */
#pragma once

#include "base/process/loop.h"
#include "base/text/buf.h"
#include "base/text/json.h"

#define SETTINGS_FILE "settings.json" /* in the home */

void settings_open(const char *log_topic); /* opens the home too; exits 78 on a mistake */

/* The settings in force, secrets included, for a later process to take as its last good ones. */
char *settings_print(void);                /* caller frees */
void settings_resume(const char *printed); /* before settings_open */

/* Reloads the file whenever it changes, and calls back. A broken file is logged and ignored. */
void settings_follow(callback *changed);

/* Reloads the file at once if it has changed, without waiting for the watch to notice. */
void settings_refresh(void);

/* Values are borrowed until the next reload. The key is a printf template. */
const cJSON *setting(const char *key, ...) PRINTF(1);     /* or NULL */
const char *setting_text(const char *key, ...) PRINTF(1); /* or NULL */
long long setting_count(const char *key, ...) PRINTF(1);

char *settings_inject_directory(void); /* absolute; caller frees */

const char *settings_variable(const char *key); /* the one that can override it, or NULL */
bool settings_file_lacks(const char *key);
struct strings settings_secret_variables(void); /* those that may hold a token; caller frees */
