/* The system calls that change nothing outside the caller's family, and read no other process. */
#include "input/syscalls/syscalls.h"

const char *const syscall_harmless[] = {
    /* The process's own memory. A mapping of a file that could be written is an effect already. */
    "brk mprotect munmap mremap madvise msync mincore mlock mlock2 mlockall munlock munlockall",
    "remap_file_pages mbind get_mempolicy set_mempolicy set_mempolicy_home_node membarrier",
    "pkey_alloc pkey_free pkey_mprotect memfd_secret map_shadow_stack mseal shmdt cacheflush",
    "riscv_flush_icache",

    /* Its threads, and waiting for them or for its children. */
    "futex futex_time64 futex_waitv futex_wait futex_wake futex_requeue set_robust_list",
    "set_tid_address rseq rseq_slice_yield sched_yield restart_syscall exit wait4 waitid waitpid",
    "arch_prctl modify_ldt get_thread_area set_thread_area get_tls set_tls cmpxchg breakpoint",
    "usr26 usr32 vm86 vm86old uprobe uretprobe",

    /* Its handling of signals, and its timers. */
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait",
    "rt_sigtimedwait_time64 sigaltstack sigaction signal sigpending sigprocmask sigreturn",
    "sigsuspend sgetmask ssetmask pause alarm getitimer setitimer nanosleep clock_nanosleep",
    "clock_nanosleep_time64 timer_create timer_delete timer_getoverrun timer_gettime",
    "timer_gettime64 timer_settime timer_settime64 timerfd_gettime timerfd_gettime64",
    "timerfd_settime timerfd_settime64",

    /* Its identity, limits and namespaces. What it then does with them has lines of its own. */
    "setuid setuid32 setgid setgid32 setreuid setreuid32 setregid setregid32 setresuid",
    "setresuid32 setresgid setresgid32 setfsuid setfsuid32 setfsgid setfsgid32 setgroups",
    "setgroups32 capset setsid setpgid setrlimit nice personality unshare landlock_create_ruleset",
    "landlock_add_rule landlock_restrict_self lsm_set_self_attr fsopen",

    /* Questions about itself, and those about others that any user can answer from /proc. */
    "getpid getppid gettid getuid getuid32 geteuid geteuid32 getgid getgid32 getegid getegid32",
    "getresuid getresuid32 getresgid getresgid32 getgroups getgroups32 capget getpgid getpgrp",
    "getsid getpriority ioprio_get getrlimit ugetrlimit getrusage times getcpu sched_getaffinity",
    "sched_getattr sched_getparam sched_getscheduler sched_get_priority_max",
    "sched_get_priority_min sched_rr_get_interval sched_rr_get_interval_time64 lsm_get_self_attr",

    /* Questions about the machine. */
    "uname olduname oldolduname sysinfo sysfs ustat getrandom time gettimeofday clock_gettime",
    "clock_gettime64 clock_getres clock_getres_time64 listmount statmount listns lsm_list_modules",
    "riscv_hwprobe pciconfig_iobase pciconfig_read",

    /* Uses of a descriptor that change no content. Its opening is the effect, and a lock ends with
       it. */
    "lseek llseek _llseek getdents getdents64 readdir oldfstat fstatfs fstatfs64 fgetxattr",
    "flistxattr flock fsync fdatasync sync syncfs sync_file_range sync_file_range2 fadvise64",
    "fadvise64_64 readahead cachestat inotify_rm_watch mq_getsetattr mq_notify getsockname",
    "getpeername shutdown",

    /* Waiting for descriptors, and for work that io_submit began. */
    "poll ppoll ppoll_time64 select _newselect pselect6 pselect6_time64 epoll_ctl epoll_wait",
    "epoll_pwait epoll_pwait2 io_setup io_destroy io_cancel io_getevents io_pgetevents",
    "io_pgetevents_time64",

    /* Names that the kernel keeps for calls that it no longer has, or never had. */
    "afs_syscall bdflush break create_module epoll_ctl_old epoll_wait_old ftime get_kernel_syms",
    "getpmsg gtty idle lock lookup_dcookie mpx nfsservctl prof profil putpmsg query_module",
    "security setup stty timerfd tuxcall ulimit vserver",

    NULL,
};
