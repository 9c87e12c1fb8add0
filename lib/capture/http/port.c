#include "capture/http/port.h"

#include <fcntl.h>
#include <linux/nsfs.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/process/descriptor.h"

/* A message that carries one descriptor. */
struct parcel {
    struct msghdr message;
    struct iovec part;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *parcel_prepare(struct parcel *parcel)
{
    *parcel = (struct parcel){.part = {&parcel->byte, 1}};
    parcel->message = (struct msghdr){
        .msg_iov = &parcel->part,
        .msg_iovlen = 1,
        .msg_control = parcel->control,
        .msg_controllen = sizeof parcel->control,
    };
    return (struct cmsghdr *)parcel->control;
}

/* The user who made a namespace may enter it, but only for good, so a child does. */
static _Noreturn void send_socket_from(int network, int family, int line)
{
    struct parcel parcel;
    struct cmsghdr *header = parcel_prepare(&parcel);

    if (setns(ioctl(network, NS_GET_USERNS), CLONE_NEWUSER) != 0 ||
        setns(network, CLONE_NEWNET) != 0)
        _exit(1);

    int made = socket(family, SOCK_STREAM, 0);

    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof made);
    memcpy(CMSG_DATA(header), &made, sizeof made);
    _exit(sendmsg(line, &parcel.message, 0) != 1);
}

static int fetch_socket(int network, int family)
{
    struct parcel parcel;
    const struct cmsghdr *header = parcel_prepare(&parcel);
    int line[2];
    int made = -1;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return -1;

    pid_t child = fork();
    if (child == 0)
        send_socket_from(network, family, line[1]);

    close(line[1]);
    if (recvmsg(line[0], &parcel.message, MSG_CMSG_CLOEXEC) == 1 && parcel.message.msg_controllen)
        memcpy(&made, CMSG_DATA(header), sizeof made);

    close(line[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return made;
}

int port_open_socket(pid_t resident, int family)
{
    char path[64];

    if (!resident)
        return socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);

    snprintf(path, sizeof path, "/proc/%d/ns/net", resident);
    int network = open(path, O_RDONLY | O_CLOEXEC);
    int made = network >= 0 ? fetch_socket(network, family) : -1;

    descriptor_close(&network);
    return made;
}

static bool accepts(pid_t resident, const struct sockaddr *address, socklen_t size)
{
    int line = port_open_socket(resident, address->sa_family);

    /* A server whose queue is full would otherwise hold us for minutes. */
    setsockopt(line, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){1, 0}, sizeof(struct timeval));
    bool connected = line >= 0 && connect(line, address, size) == 0;

    descriptor_close(&line);
    return connected;
}

bool port_is_open(pid_t resident, uint16_t port)
{
    struct sockaddr_in four = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 six = {AF_INET6, htons(port), .sin6_addr = IN6ADDR_LOOPBACK_INIT};

    return accepts(resident, (struct sockaddr *)&four, sizeof four) ||
           accepts(resident, (struct sockaddr *)&six, sizeof six);
}

int port_reserve(uint16_t *port)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int holder = port_open_socket(0, AF_INET);

    if (holder < 0 || bind(holder, (struct sockaddr *)&address, size) != 0 ||
        getsockname(holder, (struct sockaddr *)&address, &size) != 0)
        descriptor_close(&holder);

    *port = ntohs(address.sin_port);
    return holder;
}
