/* A file that a sandboxed agent left in its queue. It is split up with no byte lost, or refused. */
#include "../fuzz.h"

#include "../libexec/serve-requests/request.h"
#include "base/file/file.h"
#include "workspace/workspace.h"

static struct request *taken;

static void take(struct request *request)
{
	taken = request;
}

static void expect_whole(const struct request *request, const char *bytes, size_t length)
{
	autobuf struct buf joined = {0};
	assert(request->words.count >= 1 && request->words.count <= REQUEST_WORDS_MAX);
	buf_add(&joined, bytes, strlen(bytes) + 1);
	buf_add(&joined, request->directory, strlen(request->directory) + 1);
	for (char **word = request->words.items; *word; word++)
		buf_add(&joined, *word, strlen(*word) + 1);
	buf_add(&joined, buf_text(&request->input), request->input.length);
	assert(joined.length == length && memcmp(joined.data, bytes, length) == 0);
}

void fuzz(const char *bytes, size_t length)
{
	static char *path;
	if (!path) {
		assert(requests_open("fuzz"));
		path = workspace_state("fuzz", "requests/new/1");
	}
	assert(file_create(path, bytes, length, FILE_UNSYNCED));
	assert(requests_take(take) && !file_exists(path));
	if (!taken->error)
		expect_whole(taken, bytes, length);
	request_answer(taken, 0, &(struct buf){0}, &(struct buf){0});
}
