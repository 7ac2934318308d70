/* Delivers replies: in order within a chat, and each chat by itself. */
#pragma once

int sender_run(void); /* the exit status */
