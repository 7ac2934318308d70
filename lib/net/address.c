#include "net/address.h"

#include "base/text/text.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>

/* From IANA's special-purpose registries. Of IPv6, only 2000::/3 can be public at all. */
static const char *const not_public[] = {
    "0.0.0.0/8",        /* this host */
    "10.0.0.0/8",       /* private */
    "100.64.0.0/10",    /* carriers' NAT, Tailscale, and Alibaba Cloud's metadata */
    "127.0.0.0/8",      /* loopback */
    "168.63.129.16/32", /* Azure's host */
    "169.254.0.0/16",   /* link-local, and most clouds' metadata */
    "172.16.0.0/12",    /* private */
    "192.0.0.0/24",     /* protocols' own, and Oracle Cloud's metadata */
    "192.0.2.0/24",     /* documentation */
    "192.88.99.0/24",   /* 6to4 relays */
    "192.168.0.0/16",   /* private */
    "198.18.0.0/15",    /* benchmarks */
    "198.51.100.0/24",  /* documentation */
    "203.0.113.0/24",   /* documentation */
    "224.0.0.0/3",      /* multicast, reserved and broadcast */
    "2001::/23",        /* protocols' own, with Teredo, which wraps an IPv4 address */
    "2001:db8::/32",    /* documentation */
    "2002::/16",        /* 6to4, which wraps one too */
    "3fff::/20",        /* documentation */
};

/* Its last four bytes are the IPv4 address that an IPv6-only network's gateway will call. */
static const char nat64[] = "64:ff9b::/96";

struct bytes {
	size_t count; /* 4 or 16; or 0 if it is no address */
	unsigned char at[16];
};

static struct bytes bytes_of_text(const char *address)
{
	struct bytes bytes = {0};
	bool six = strchr(address, ':');
	if (inet_pton(six ? AF_INET6 : AF_INET, address, bytes.at) == 1)
		bytes.count = six ? 16 : 4;
	return bytes;
}

static struct bytes bytes_of_socket(const struct sockaddr *address, int family)
{
	struct bytes bytes = {0};
	if (address && family == AF_INET)
		memcpy(bytes.at, &((const struct sockaddr_in *)address)->sin_addr, bytes.count = 4);
	if (address && family == AF_INET6)
		memcpy(bytes.at, &((const struct sockaddr_in6 *)address)->sin6_addr, bytes.count = 16);
	return bytes;
}

static struct bytes last_four(struct bytes bytes)
{
	memmove(bytes.at, bytes.at + 12, bytes.count = 4);
	return bytes;
}

static char *text_of_bytes(struct bytes bytes)
{
	static const unsigned char mapped[12] = {[10] = 0xff, 0xff};
	char text[INET6_ADDRSTRLEN];
	if (bytes.count == 16 && memcmp(bytes.at, mapped, sizeof mapped) == 0)
		bytes = last_four(bytes);
	return xstrdup(inet_ntop(bytes.count == 4 ? AF_INET : AF_INET6, bytes.at, text, sizeof text));
}

static int look_up(const char *host, int flags, struct strings *addresses)
{
	struct addrinfo *all = NULL, hints = {.ai_flags = flags, .ai_socktype = SOCK_STREAM};
	int error = getaddrinfo(host, NULL, &hints, &all);
	for (const struct addrinfo *one = all; one; one = one->ai_next) {
		autofree char *text = text_of_bytes(bytes_of_socket(one->ai_addr, one->ai_family));
		strings_add_once(addresses, text);
	}
	if (all)
		freeaddrinfo(all);
	return error;
}

char *address_parse(const char *text)
{
	autostrings struct strings found = {0};
	if (text[strspn(text, "0123456789abcdefABCDEFxX.:")] || look_up(text, AI_NUMERICHOST, &found))
		return NULL;
	return xstrdup(found.items[0]);
}

const char *address_resolve(const char *host, struct strings *addresses)
{
	int error = look_up(host, 0, addresses);
	return error ? gai_strerror(error) : NULL;
}

static bool in_subnet(struct bytes address, struct bytes subnet, struct bytes mask)
{
	for (size_t i = 0; i < address.count; i++)
		if ((address.at[i] ^ subnet.at[i]) & mask.at[i])
			return false;
	return address.count && address.count == subnet.count;
}

bool address_in_range(const char *address, const char *range)
{
	size_t length = strcspn(range, "/");
	autofree char *subnet = xstrndup(range, length);
	long bits = range[length] ? strtol(range + length + 1, NULL, 10) : 128;
	struct bytes mask = {0};
	for (long bit = 0; bit < bits && bit < 128; bit++)
		mask.at[bit / 8] |= 0x80 >> bit % 8;
	return in_subnet(bytes_of_text(address), bytes_of_text(subnet), mask);
}

bool address_is_loopback(const char *address)
{
	return address_in_range(address, "127.0.0.0/8") || text_equal(address, "::1");
}

/* Caller frees. */
static char *without_nat64(const char *address)
{
	return address_in_range(address, nat64) ? text_of_bytes(last_four(bytes_of_text(address)))
	                                        : xstrdup(address);
}

bool address_is_public(const char *address)
{
	autofree char *called = without_nat64(address);
	for (size_t i = 0; i < COUNT(not_public); i++)
		if (address_in_range(called, not_public[i]))
			return false;
	return address_in_range(called, "0.0.0.0/0") || address_in_range(called, "2000::/3");
}

bool address_is_nearby(const char *address)
{
	autofree char *called = without_nat64(address);
	struct ifaddrs *all;
	if (getifaddrs(&all))
		return true;
	bool nearby = false;
	for (const struct ifaddrs *one = all; one && !nearby; one = one->ifa_next) {
		int family = one->ifa_addr ? one->ifa_addr->sa_family : AF_UNSPEC;
		nearby = in_subnet(bytes_of_text(called), bytes_of_socket(one->ifa_addr, family),
		                   bytes_of_socket(one->ifa_netmask, family));
	}
	freeifaddrs(all);
	return nearby;
}

socklen_t address_for_socket(const char *address, int port, struct sockaddr_storage *result)
{
	struct bytes bytes = bytes_of_text(address);
	struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(port)};
	struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
	memcpy(&four.sin_addr, bytes.at, sizeof four.sin_addr);
	memcpy(&six.sin6_addr, bytes.at, sizeof six.sin6_addr);
	socklen_t length = bytes.count == 4 ? sizeof four : sizeof six;
	memcpy(result, bytes.count == 4 ? (void *)&four : (void *)&six, length);
	return length;
}
