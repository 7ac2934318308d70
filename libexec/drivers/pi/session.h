/* Pi ties a session to a working directory, by its folder's name and by its first line. */
#pragma once

#include "base/text/buf.h"

char *pi_session_import(struct buf *content); /* see `adapt` in driver/session_files.h */

/* Brings a session along if the agent now starts elsewhere, as when the home or desk has moved. */
void pi_session_relocate(const char *id);
