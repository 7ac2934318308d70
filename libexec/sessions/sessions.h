#pragma once

#include "workspace/session.h"

/* main.c */
extern struct session session;
void check_saved(bool worked); /* or exits */
void start_new(const char *unused);

/* agent_verbs.c */
void delete_session(const char *unused);
void open_terminal(const char *unused);
void take_over(const char *unused);
