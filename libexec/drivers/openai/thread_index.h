/*
 * Codex finds a session through an index of absolute paths, and builds that again if it is missing.
 */
#pragma once

void thread_index_drop_if_moved(void); /* unless the private home is known to be where it was */
