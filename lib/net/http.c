#include "net/http.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/process/stream.h"
#include "base/text/text.h"

#include <curl/curl.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT (30 * SECOND)
#define CONNECT_TIMEOUT (15 * SECOND)
#define CONNECTIONS_KEPT 8L
#define CALLS_AT_ONCE 64 /* each takes up to four descriptors */

struct http_call {
	CURL *easy;
	struct curl_slist *sent_headers;
	curl_mime *form;
	http_done *done;
	void *context;

	bool started, connects_only;
	int save_to, save_error, attempts;
	size_t limit, received;
	struct buf body;
	cJSON *headers;
	char error[CURL_ERROR_SIZE];
	TAILQ_ENTRY(http_call) link;
};

static TAILQ_HEAD(, http_call) waiting = TAILQ_HEAD_INITIALIZER(waiting);
static int running;
static CURLM *multi;
static struct timer curl_timer;

static long status_of(const struct http_call *call)
{
	long status = 0;
	curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
	return status;
}

static size_t receive_body(char *bytes, size_t one, size_t length, void *context)
{
	struct http_call *call = context;
	if ((call->received += length) > call->limit)
		return 0;
	if (!call->save_to || status_of(call) / 100 != 2)
		buf_add(&call->body, bytes, length);
	else if (!fd_write(call->save_to, bytes, length))
		call->save_error = errno;
	return call->save_error ? 0 : length;
}

static size_t receive_header(char *bytes, size_t one, size_t length, void *context)
{
	struct http_call *call = context;
	autofree char *name = xstrndup(bytes, length);
	char *value = strchr(name, ':');
	if (value) {
		*value++ = '\0';
		json_set_string(call->headers, text_lower(name), text_trim(value));
	}
	return length;
}

/* libcurl resends a request when a reused connection dies, which could post a message twice. */
static int allow_one_attempt(void *context, char *remote, char *local, int port, int local_port)
{
	struct http_call *call = context;
	return call->attempts++ ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

/* We queue calls ourselves, because libcurl would count the wait against their timeouts. */
static void start_waiting(void)
{
	for (struct http_call *call; running < CALLS_AT_ONCE && (call = TAILQ_FIRST(&waiting));) {
		TAILQ_REMOVE(&waiting, call, link);
		call->started = true;
		running++;
		curl_multi_add_handle(multi, call->easy);
	}
}

void http_cancel(struct http_call *call)
{
	if (!call)
		return;
	if (call->started) {
		curl_multi_remove_handle(multi, call->easy);
		running--;
		start_waiting();
	} else {
		TAILQ_REMOVE(&waiting, call, link);
	}
	curl_easy_cleanup(call->easy);
	curl_slist_free_all(call->sent_headers);
	curl_mime_free(call->form);
	buf_free(&call->body);
	cJSON_Delete(call->headers);
	free(call);
}

static void finish(struct http_call *call, CURLcode result)
{
	autojson cJSON *json = json_parse(buf_text(&call->body), call->body.length, NULL);
	const char *error = call->attempts > 1 ? "the connection closed before an answer came"
	                    : call->save_error ? strerror(call->save_error)
	                    : *call->error     ? call->error
	                                       : curl_easy_strerror(result);
	bool stays_open = call->connects_only && !result;
	call->done(call->context, &(struct http_response){
	                              .status = result ? 0 : status_of(call),
	                              .error = result ? error : NULL,
	                              .error_kind = curl_easy_strerror(result),
	                              .may_have_arrived = call->attempts > 0,
	                              .too_large = call->received > call->limit,
	                              .headers = call->headers,
	                              .json = json,
	                          });
	if (!stays_open)
		http_cancel(call);
}

static void drive(curl_socket_t fd, int events)
{
	int count;
	curl_multi_socket_action(multi, fd, events, &count);
	for (const CURLMsg *message; (message = curl_multi_info_read(multi, &count));) {
		char *call = NULL;
		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
		finish((struct http_call *)call, message->data.result);
	}
}

static void socket_ready(void *context, short events)
{
	drive((int)(intptr_t)context,
	      (events & ~POLLOUT ? CURL_CSELECT_IN : 0) | (events & POLLOUT ? CURL_CSELECT_OUT : 0));
}

/*
 * A server says nothing on an idle connection but that it is closing. libcurl 7.88 takes those
 * bytes for a sign of life, and would send the next call there. So leave it only the end of file.
 */
static void end_idle_connection(void *context, short events)
{
	int fd = (int)(intptr_t)context;
	char unread[4096];
	loop_forget(fd);
	shutdown(fd, SHUT_RDWR);
	while (recv(fd, unread, sizeof unread, MSG_DONTWAIT) > 0)
		continue;
}

/* Whether the call has ended, and left its connection for another. */
static bool leaves_idle(CURL *easy, curl_socket_t fd)
{
	char *private = NULL;
	curl_easy_getinfo(easy, CURLINFO_PRIVATE, &private);
	const struct http_call *call = (struct http_call *)private;
	return call && !call->connects_only && http_socket(call) == fd;
}

static int close_socket(void *context, curl_socket_t fd)
{
	loop_forget(fd);
	return close(fd);
}

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *own)
{
	short events = (what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0);
	if (what != CURL_POLL_REMOVE) {
		loop_watch(fd, events, socket_ready, (void *)(intptr_t)fd);
	} else if (leaves_idle(easy, fd)) {
		loop_watch(fd, POLLIN, end_idle_connection, (void *)(intptr_t)fd);
		loop_unref(fd);
	} else {
		loop_forget(fd);
	}
	return 0;
}

static void on_curl_timer(void *context)
{
	drive(CURL_SOCKET_TIMEOUT, 0);
}

static int set_timer(CURLM *unused, long delay, void *context)
{
	if (delay < 0)
		timer_stop(&curl_timer);
	else
		timer_start(&curl_timer, delay, on_curl_timer, NULL);
	return 0;
}

static void start_curl(void)
{
	if (curl_global_init(CURL_GLOBAL_DEFAULT) || !(multi = curl_multi_init()))
		die(EX_SOFTWARE, "cannot start libcurl");
	curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
	curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
	curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, CONNECTIONS_KEPT);
}

static void add_header(struct http_call *call, const char *header)
{
	call->sent_headers = curl_slist_append(call->sent_headers, header);
}

static void set_fields(CURL *easy, const cJSON *fields)
{
	autobuf struct buf body = {0};
	json_each (field, fields) {
		autofree char *json = cJSON_IsString(field) ? NULL : json_print(field);
		char *value = curl_easy_escape(easy, json ? json : field->valuestring, 0);
		if (!value)
			die(EX_TEMPFAIL, "out of memory");
		buf_printf(&body, "%s=%s%s", field->string, value, field->next ? "&" : "");
		curl_free(value);
	}
	curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, buf_text(&body));
}

static void set_body(struct http_call *call, const struct http_request *request)
{
	if (request->fields)
		set_fields(call->easy, request->fields);
	if (request->json) {
		autofree char *json = json_print(request->json);
		curl_easy_setopt(call->easy, CURLOPT_COPYPOSTFIELDS, json);
		add_header(call, "Content-Type: application/json");
	}
	if (!request->form)
		return;
	call->form = curl_mime_init(call->easy);
	for (const struct http_field *field = request->form; field->name; field++) {
		curl_mimepart *part = curl_mime_addpart(call->form);
		curl_mime_name(part, field->name);
		if (field->path)
			curl_mime_filedata(part, field->path);
		else
			curl_mime_data(part, field->text, CURL_ZERO_TERMINATED);
		curl_mime_filename(part, field->file_name);
		curl_mime_type(part, field->type);
	}
	curl_easy_setopt(call->easy, CURLOPT_MIMEPOST, call->form);
}

/* As for the agents, NODE_EXTRA_CA_CERTS adds to those that are trusted. */
static void set_authorities(CURL *easy)
{
	const char *usual = getenv("SSL_CERT_FILE"), *extra = getenv("NODE_EXTRA_CA_CERTS");
	autobuf struct buf both = {0};
	if (usual)
		curl_easy_setopt(easy, CURLOPT_CAINFO, usual);
	else
		usual = curl_version_info(CURLVERSION_NOW)->cainfo;
	if (!extra || !usual || !file_read(extra, &both, STREAM_LINE_MAX))
		return;
	buf_puts(&both, "\n");
	file_read(usual, &both, STREAM_LINE_MAX);
	struct curl_blob blob = {both.data, both.length, CURL_BLOB_COPY};
	curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &blob);
}

struct http_call *http_start(const struct http_request *request, http_done *done, void *context)
{
	if (!multi)
		start_curl();
	CURL *easy = curl_easy_init();
	if (!easy)
		die(EX_TEMPFAIL, "out of memory");
	struct http_call *call = xcalloc(sizeof *call);
	*call = (struct http_call){.easy = easy,
	                           .done = done,
	                           .context = context,
	                           .save_to = request->save_to,
	                           .limit = request->limit ? request->limit : STREAM_LINE_MAX,
	                           .headers = cJSON_CreateObject()};
	add_header(call, "Expect:");
	for (const char *const *header = request->headers; header && *header; header++)
		add_header(call, *header);
	set_body(call, request);

	long timeout = (long)(request->timeout ? request->timeout : DEFAULT_TIMEOUT);
	curl_easy_setopt(easy, CURLOPT_URL, request->url);
	curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
	curl_easy_setopt(easy, CURLOPT_HTTPHEADER, call->sent_headers);
	curl_easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, request->unix_socket);
	curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, timeout);
	curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT);
	/* Under HTTP/2 a call that timed out would leave its dead connection for the next. */
	curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	set_authorities(easy);
	curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, call->error);
	curl_easy_setopt(easy, CURLOPT_PRIVATE, call);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive_body);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
	curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, receive_header);
	curl_easy_setopt(easy, CURLOPT_HEADERDATA, call);
	curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
	curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, allow_one_attempt);
	curl_easy_setopt(easy, CURLOPT_PREREQDATA, call);
	TAILQ_INSERT_TAIL(&waiting, call, link);
	start_waiting();
	return call;
}

struct http_call *http_connect(const char *url, const char *proxy, http_done *done, void *context)
{
	struct http_call *call = http_start(&(struct http_request){.url = url}, done, context);
	call->connects_only = true;
	curl_easy_setopt(call->easy, CURLOPT_CONNECT_ONLY, 1L);
	curl_easy_setopt(call->easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
	curl_easy_setopt(call->easy, CURLOPT_PROXY, proxy);
	curl_easy_setopt(call->easy, CURLOPT_NOPROXY, proxy ? "" : NULL);
	return call;
}

int http_socket(const struct http_call *call)
{
	curl_socket_t fd = CURL_SOCKET_BAD;
	curl_easy_getinfo(call->easy, CURLINFO_ACTIVESOCKET, &fd);
	return fd;
}

static ssize_t transferred(CURLcode result, const size_t *count)
{
	errno = result == CURLE_AGAIN ? EAGAIN : ECONNRESET;
	return result ? -1 : (ssize_t)*count;
}

ssize_t http_send(struct http_call *call, const void *bytes, size_t length)
{
	size_t count;
	return transferred(curl_easy_send(call->easy, bytes, length, &count), &count);
}

ssize_t http_receive(struct http_call *call, void *bytes, size_t length)
{
	size_t count;
	return transferred(curl_easy_recv(call->easy, bytes, length, &count), &count);
}
