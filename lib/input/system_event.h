/*
 * What a process did, as a system log shows it. Zeroed fields are unknown.
 *
 * A log that has no descriptors, such as auditd's, needs only a few fields: `action`, `pid`,
 * `parent`, absolute paths in `path.name` and `source.name`, `flags`, `failed` and `error`, `argv`
 * and `address`, and `exe` and `cwd` if it has them. It need not show forks or exits.
 */
#ifndef INPUT_SYSTEM_EVENT_H
#define INPUT_SYSTEM_EVENT_H

#include "base/arena.h"
#include "base/buffer.h"

/* Each is followed by the fields that it uses. */
enum system_action {
    SYSTEM_NOTHING, /* there is at most a `facility` */

    SYSTEM_SPAWN,   /* `target` is the new process or thread; flags */
    SYSTEM_SPAWNED, /* `target`, in full, of a SPAWN that had to come before its call returned */
    SYSTEM_EXEC,    /* path, argv, environment */
    SYSTEM_EXIT,    /* `number` is the status, unless `text` names the signal that killed it */
    SYSTEM_SIGNAL,  /* `text` names a signal that arrived, and `number` is its sender */
    SYSTEM_CHDIR,   /* path */
    SYSTEM_GETCWD,  /* text */
    SYSTEM_UMASK,   /* `mode` takes the place of `number` */

    SYSTEM_OPEN,     /* path, flags, mode; `result` is the new descriptor */
    SYSTEM_PROBE,    /* path, flags; for a symbolic link that was read, `text` is its content */
    SYSTEM_TRUNCATE, /* path */
    SYSTEM_DELETE,   /* path, flags */
    SYSTEM_RENAME,   /* `source` becomes `path`; flags */
    SYSTEM_MKDIR,    /* path, mode */
    SYSTEM_CHMOD,    /* path, mode; `text` says if it is the mode, owner, times or attributes */
    SYSTEM_LINK,     /* `path` is a new name for `source`; flags */
    SYSTEM_MOUNT,    /* `source` appears at `path` */
    SYSTEM_REMOUNT,  /* `text` says what became of the mount at `path` */
    SYSTEM_CHROOT,   /* path */

    SYSTEM_SOCKET,    /* result, flags, address.family */
    SYSTEM_CONNECT,   /* descriptor, address, flags; EINPROGRESS is not a failure */
    SYSTEM_CONNECTED, /* descriptor; how a connection that was in progress ended */
    SYSTEM_BIND,      /* descriptor, address */
    SYSTEM_LISTEN,    /* descriptor; address, if there is no descriptor */
    SYSTEM_ACCEPT,    /* descriptor, result, address, flags */
    SYSTEM_LOOKUP,    /* `text` is a DNS name, from a log that decodes queries itself */

    SYSTEM_PIPE,    /* `descriptor` reads what `result` writes; flags */
    SYSTEM_DUP,     /* `descriptor` is copied to `result`; flags */
    SYSTEM_CLOSE,   /* from `descriptor` up to `number`, if that is higher */
    SYSTEM_INHERIT, /* as for CLOSE; they now do or do not have SYSTEM_CLOSE_ON_EXEC */
    SYSTEM_MEMORY,  /* `result` is a file in memory whose name is `text`; flags */
    SYSTEM_COPY,    /* the kernel moved `number` bytes from `descriptor` to `result` */
    SYSTEM_MAP,     /* `descriptor` is mapped; with SYSTEM_WRITES, stores reach the file */

    /* Calls that act without opening a file. `text` says in words what they do. */
    SYSTEM_USE,     /* on the part of the machine that `path.name` stands for; flags */
    SYSTEM_REACH,   /* on `target`, or the process behind `descriptor`; path.name, signal, flags */
    SYSTEM_SHARE,   /* on System V object `number`, or `result` with SYSTEM_BY_KEY; path.name */
    SYSTEM_CONTROL, /* on `path.directory`, by the ioctl that `text` names and no table knows */
    SYSTEM_PIDFD,   /* `result` stands for `target` */

    SYSTEM_TRANSFER, /* only in the table of calls: a reader makes a `struct bytes_event` of it */
};

enum system_flag {
    SYSTEM_READS = 1 << 0,
    SYSTEM_WRITES = 1 << 1,
    SYSTEM_CREATES = 1 << 2,   /* O_CREAT: the file may be new */
    SYSTEM_CREATED = 1 << 3,   /* it is new for certain, if the call worked */
    SYSTEM_TRUNCATES = 1 << 4, /* O_TRUNC */
    SYSTEM_APPENDS = 1 << 5,
    SYSTEM_DIRECTORY = 1 << 6, /* the path is a directory */
    SYSTEM_NO_FOLLOW = 1 << 7, /* a link in the last component is not followed */
    SYSTEM_NAMELESS = 1 << 8,  /* O_TMPFILE */
    SYSTEM_CLOSE_ON_EXEC = 1 << 9,
    SYSTEM_PATH_ONLY = 1 << 10, /* O_PATH */
    SYSTEM_SYMBOLIC = 1 << 11,  /* a link that holds `source.name` as it is written */
    SYSTEM_EXCHANGE = 1 << 12,  /* a rename that swaps the two */
    SYSTEM_DATAGRAM = 1 << 13,
    SYSTEM_TWO_WAY = 1 << 14, /* a socket pair */
    SYSTEM_THREAD = 1 << 15,
    SYSTEM_SHARES_DESCRIPTORS = 1 << 16,
    SYSTEM_UNTRACED = 1 << 17,
    SYSTEM_NO_RESULT = 1 << 18, /* the log does not show how the call, or the exit, ended */
    SYSTEM_CUT = 1 << 19,       /* the log shortened `argv` */
    SYSTEM_IN_ROOT = 1 << 20,   /* `path.name` is under `path.directory` even if it is absolute */
    SYSTEM_OBSCURE = 1 << 21,   /* a path, an address or the flags are printed only as a number */
    SYSTEM_HAS_MODE = 1 << 22,
    SYSTEM_INTRUDES = 1 << 23,  /* it matters even if the target is in the caller's family */
    SYSTEM_EVERYONE = 1 << 24,  /* the target is every process that the caller may act on */
    SYSTEM_BY_KEY = 1 << 25,    /* `number` is a key, and 0 is IPC_PRIVATE */
    SYSTEM_PIDFD_TOO = 1 << 26, /* CLONE_PIDFD */
    SYSTEM_NETLINK = 1 << 27,
    SYSTEM_ROUTING = 1 << 28,    /* a netlink socket for interfaces and routes */
    SYSTEM_DIAGNOSING = 1 << 29, /* one for lists of sockets */
};

enum {
    DESCRIPTOR_CWD = -100, /* AT_FDCWD */
};

struct descriptor {
    bool known;
    int32_t number;
    struct bytes shown; /* what the log says is behind it: a path, "pipe:[7]", "TCP:[A->B]" */
};

/* A relative name starts from `directory`, or else the working one. No name means `directory`. */
struct system_path {
    struct descriptor directory;
    struct bytes name;
};

enum address_family {
    ADDRESS_NONE,
    ADDRESS_INTERNET,
    ADDRESS_UNIX,
    ADDRESS_OTHER, /* netlink and the kernel's cryptography, which stay inside the machine */
    ADDRESS_RAW,   /* any other, such as packet and vsock sockets, whose peers steps cannot name */
};

struct address {
    enum address_family family;
    uint16_t port;
    struct bytes host; /* an IP address without brackets, a name, a socket's path, or "@abstract" */
};

/* Of a process, a thread or a process group. The two differ inside a PID namespace. */
struct process_id {
    int64_t logged; /* as the log's lines have it, if that is known, and otherwise `inner` */
    int64_t inner;  /* as the caller knows it; 0 is itself */
};

struct system_event {
    enum system_action action;
    uint32_t flags;
    int64_t pid; /* of the thread, if the log tells threads apart; 0 if it prints none */

    bool failed;
    struct bytes error; /* "ENOENT" */

    struct system_path path;
    struct system_path source;
    struct descriptor descriptor;
    struct descriptor result;
    struct address address;
    int64_t number;
    struct bytes text;
    uint32_t mode;

    struct process_id target;
    struct process_id second_target;
    struct bytes signal;

    /* These two are constants. */
    const char *syscall;
    const char *facility; /* if the call works, the process can act unseen through this */

    /* Words, each followed by a NUL. */
    struct bytes argv;
    struct bytes environment;

    /* From a log that repeats them with each event. `exe` is the program after the event. */
    int64_t parent;
    int64_t login; /* what a process shares with all that it starts, even a daemon */
    struct bytes exe;
    struct bytes cwd;
};

/* Bytes that a process read from a descriptor or wrote to one. */
struct bytes_event {
    int64_t pid;
    struct descriptor descriptor;
    struct address peer; /* if the call names one */
    bool written;
    bool failed; /* `printed` was offered, and none of it was taken */
    bool begun;  /* only notice of a write, whose bytes come in a later event */
    bool peeked; /* the same bytes will be read again */
    size_t size; /* how many crossed; reading none is the end of the input */
    struct bytes error;

    /*
     * Text with the bytes in it as C string literals, which may stop short of `size`. Most buffers
     * are of no interest, so they are decoded only on request.
     */
    struct bytes printed;
};

/* Appends at most `limit` of the bytes. It stops at the first literal that the log cut short. */
void bytes_event_decode(const struct bytes_event *event, size_t limit, struct buffer *out);

#endif
