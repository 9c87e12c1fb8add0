#include "capture/http/port.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/process/system.h"

/* A message that carries descriptors, and an errno that is 0 if they are all there. */
struct socket_message {
    struct msghdr message;
    struct iovec part;
    int cause;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(PORT_SOCKETS_AT_ONCE * sizeof(int))];
};

static struct cmsghdr *parcel_prepare(struct socket_message *parcel, size_t count)
{
    *parcel = (struct socket_message){.part = {&parcel->cause, sizeof parcel->cause}};
    parcel->message = (struct msghdr){
        .msg_iov = &parcel->part,
        .msg_iovlen = 1,
        .msg_control = parcel->control,
        .msg_controllen = CMSG_SPACE(count * sizeof(int)),
    };
    return (struct cmsghdr *)parcel->control;
}

/* The user who made a namespace may enter it, but only for good, so a child does. */
static _Noreturn void send_sockets_from(int network, struct socket_kind kind, size_t count,
                                        int line)
{
    struct socket_message parcel;
    struct cmsghdr *header = parcel_prepare(&parcel, count);
    bool is_whole = setns(ioctl(network, NS_GET_USERNS), CLONE_NEWUSER) == 0 &&
                    setns(network, CLONE_NEWNET) == 0;

    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(count * sizeof(int)),
                               .cmsg_level = SOL_SOCKET,
                               .cmsg_type = SCM_RIGHTS};
    for (size_t index = 0; is_whole && index < count; index++) {
        int made = socket(kind.family, kind.type, kind.protocol);

        memcpy(CMSG_DATA(header) + index * sizeof made, &made, sizeof made);
        is_whole = made >= 0;
    }

    if (!is_whole) {
        parcel.cause = errno;
        parcel.message.msg_controllen = 0;
    }
    _exit(sendmsg(line, &parcel.message, 0) < 0);
}

/* With too few descriptors to spare, only some of them arrive. */
static bool receive_sockets(int line, int *sockets, size_t count)
{
    struct socket_message parcel;
    const struct cmsghdr *header = parcel_prepare(&parcel, count);
    size_t arrived = 0;

    if (recvmsg(line, &parcel.message, MSG_CMSG_CLOEXEC) > 0 && parcel.message.msg_controllen)
        arrived = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);

    memcpy(sockets, CMSG_DATA(header), arrived * sizeof(int));
    if (arrived == count)
        return true;

    while (arrived)
        descriptor_close(&sockets[--arrived]);
    errno = parcel.cause ? parcel.cause : EMFILE;
    return false;
}

bool port_make_sockets(int network, struct socket_kind kind, int *sockets, size_t count)
{
    int line[2];

    if (network < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return false;

    pid_t child = fork();

    if (child == 0)
        send_sockets_from(network, kind, count, line[1]);
    close(line[1]);

    bool are_made = child > 0 && receive_sockets(line[0], sockets, count);

    close(line[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return are_made;
}

int port_open_network(pid_t resident)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/ns/net", resident);
    return open(path, O_RDONLY | O_CLOEXEC);
}

int port_open_socket(pid_t resident, int family)
{
    if (!resident)
        return socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);

    int network = port_open_network(resident);
    int made = -1;

    port_make_sockets(network, (struct socket_kind){family, SOCK_STREAM}, &made, 1);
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
