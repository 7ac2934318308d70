/* Codex finds a session through an index of absolute paths, which it rebuilds if it is gone. */
#pragma once

void thread_index_drop_if_moved(void); /* unless the private home is known to be where it was */
