/*
 * One-line diagnostics. Every line goes to logs/TOPIC.log, and warnings go to stderr too. Lines are
 * scrubbed of tokens and control characters, so they may quote remote text. A line about a message
 * starts with its id and a colon.
 */
#pragma once

#include "base/text/mem.h"

#include <errno.h>
#include <string.h>
#include <sysexits.h>

enum log_level {
	LOG_DEBUG,
	LOG_INFO,
	LOG_WARN,
	LOG_ERROR
};

void log_name_program(const char *name);                 /* keeps the pointer */
void log_open(const char *directory, const char *topic); /* before this, only stderr gets lines */
void log_set_level(const char *name);

/* A NULL topic is the program's own. errno is left as it was. */
void log_in(const char *topic, enum log_level level, const char *template, ...) PRINTF(3);
#define log_debug(...) log_in(NULL, LOG_DEBUG, __VA_ARGS__)
#define log_info(...) log_in(NULL, LOG_INFO, __VA_ARGS__)
#define log_warn(...) log_in(NULL, LOG_WARN, __VA_ARGS__)

/* Logs an error and exits. One bad message is never a reason for a long-running program to die. */
_Noreturn void die(int status, const char *template, ...) PRINTF(2);
