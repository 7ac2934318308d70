#include "base/platform/namespace.h"

#include <errno.h>

#if defined(__linux__)
#include "base/file/descriptor.h"

#include <fcntl.h>
#include <linux/nsfs.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOPBACK_INDEX 1

/* One int, and room for a descriptor or for credentials beside it. */
struct message {
	int value;
	struct iovec part;
	struct msghdr header;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
};

static void message_prepare(struct message *message)
{
	*message = (struct message){.part = {&message->value, sizeof message->value},
	                            .header = {.msg_iov = &message->part,
	                                       .msg_iovlen = 1,
	                                       .msg_control = message->control,
	                                       .msg_controllen = sizeof message->control}};
}

/* The descriptor or the process id that came with a message. If none did, its int is errno. */
static int receive_attachment(int socket)
{
	struct message message;
	int attached = -1;
	message_prepare(&message);
	message.value = EPIPE;
	bool received = recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC) > 0;
	if (received && CMSG_FIRSTHDR(&message.header))
		memcpy(&attached, CMSG_DATA(CMSG_FIRSTHDR(&message.header)), sizeof attached);
	errno = message.value;
	return attached;
}

static void send_descriptor(int socket, int fd)
{
	struct message message;
	message_prepare(&message);
	message.value = errno;
	struct cmsghdr *control = CMSG_FIRSTHDR(&message.header);
	*control = (struct cmsghdr){
	    .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(control), &fd, sizeof fd);
	message.header.msg_controllen = fd < 0 ? 0 : CMSG_SPACE(sizeof fd);
	sendmsg(socket, &message.header, 0);
}

/*
 * A socket stays in the network where it was made, and the user who owns that network may do
 * anything with it. A child makes it, since there is no way back out of a user namespace.
 */
static int socket_in(int network, int family, int type)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -1;
	autoclose int ours = ends[0];
	pid_t pid = fork();
	if (pid == 0) {
		setns(ioctl(network, NS_GET_USERNS), CLONE_NEWUSER); /* fails if we are in it already */
		send_descriptor(ends[1], setns(network, CLONE_NEWNET) ? -1 : socket(family, type, 0));
		_exit(0);
	}
	close(ends[1]);
	if (pid > 0)
		waitpid(pid, NULL, 0);
	return pid > 0 ? receive_attachment(ours) : -1;
}

bool platform_has_network_namespaces(void)
{
	return true;
}

int platform_network_open(pid_t process)
{
	autofree char *path = format("/proc/%d/ns/net", process);
	return open(path, O_RDONLY | O_CLOEXEC);
}

int platform_network_socket(int network, int family, int type)
{
	int fd = socket_in(network, family, type);
	if (fd >= 0) /* so that it can be bound before the runtime has brought loopback up */
		setsockopt(fd, IPPROTO_IP, IP_FREEBIND, &(int){1}, sizeof(int));
	return fd;
}

bool platform_network_add_address(int network, const struct sockaddr *address)
{
	bool six = address->sa_family == AF_INET6;
	size_t size = six ? sizeof(struct in6_addr) : sizeof(struct in_addr);
	struct {
		struct nlmsghdr header;
		struct ifaddrmsg address;
		struct rtattr attribute;
		char bytes[sizeof(struct in6_addr)];
	} request = {
	    .header = {.nlmsg_len = NLMSG_LENGTH(sizeof request.address + RTA_LENGTH(size)),
	               .nlmsg_type = RTM_NEWADDR,
	               .nlmsg_flags = NLM_F_REQUEST | NLM_F_CREATE | NLM_F_REPLACE | NLM_F_ACK},
	    .address = {address->sa_family, size * 8, IFA_F_NODAD, .ifa_index = LOOPBACK_INDEX},
	    .attribute = {RTA_LENGTH(size), IFA_LOCAL},
	};
	struct {
		struct nlmsghdr header;
		struct nlmsgerr result;
	} answer;
	memcpy(request.bytes,
	       six ? (const void *)&((const struct sockaddr_in6 *)address)->sin6_addr
	           : (const void *)&((const struct sockaddr_in *)address)->sin_addr,
	       size);
	autoclose int routing = socket_in(network, AF_NETLINK, SOCK_RAW);
	if (routing < 0 || write(routing, &request, request.header.nlmsg_len) < 0 ||
	    read(routing, &answer, sizeof answer) < 0)
		return false;
	errno = -answer.result.error;
	return !errno;
}

void platform_track_senders(int socket)
{
	setsockopt(socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
}

pid_t platform_read_sender(int socket)
{
	return receive_attachment(socket);
}

#else
static int unsupported(void)
{
	errno = ENOTSUP;
	return -1;
}

bool platform_has_network_namespaces(void)
{
	return false;
}

int platform_network_open(pid_t process)
{
	return unsupported();
}

int platform_network_socket(int network, int family, int type)
{
	return unsupported();
}

bool platform_network_add_address(int network, const struct sockaddr *address)
{
	return unsupported() == 0;
}

void platform_track_senders(int socket)
{
}

pid_t platform_read_sender(int socket)
{
	return unsupported();
}
#endif
