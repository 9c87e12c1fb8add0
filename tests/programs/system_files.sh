#!/usr/bin/env bash
# Effects on files, from strace logs.
# shellcheck disable=SC2094,SC2119 # `steps` is a tool and a file, and whole_log needs no options
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
. "$ROOT/tests/support/strace.sh"

test_each_call_gives_its_operation() {
    in_call <<'EOF'
5 open("a", O_RDONLY|O_DIRECTORY) = 3
5 creat("b", 0644) = 4
5 openat2(3, "c", {flags=O_WRONLY|O_APPEND, resolve=0}, 24) = -1 EACCES (Permission denied)
5 openat2(3, "/d", {flags=O_RDONLY, resolve=RESOLVE_IN_ROOT}, 24) = 6
5 openat(AT_FDCWD, "e", O_RDONLY|O_PATH) = 7
5 stat64("f", {st_mode=S_IFDIR|0755, st_size=4096, ...}) = 0
5 unlinkat(3, "g", AT_REMOVEDIR) = 0
5 mkdirat(3, "h", 0777) = 0
5 mkdir("a", 0777) = -1 EEXIST (File exists)
5 renameat2(AT_FDCWD, "i", 3, "j", RENAME_NOREPLACE) = 0
5 link("k", "l") = 0
5 fchmod(4, 0755) = 0
5 utimensat(AT_FDCWD, "m", NULL, 0) = 0
5 truncate64("n", 0) = 0
5 mknodat(AT_FDCWD, "o", S_IFIFO|0666) = 0
EOF
    expect_effects op target ok errno source change directory created append truncate <<'EOF'
read /p/a ok directory
write /p/b ok truncate
write /p/a/c not-ok EACCES append
read /p/a/d ok
probe /p/e ok
probe /p/f ok directory
delete /p/a/g ok directory
mkdir /p/a/h ok created
probe /p/a not-ok EEXIST
rename /p/a/j ok /p/i
link /p/l ok /p/k created
chmod /p/b ok mode 0755
chmod /p/m ok times
write /p/n ok truncate
write /p/o ok created
EOF
    expect_coverage full full full full
    expect_no_gaps
}

test_repeats_fold_but_other_spellings_and_results_do_not() {
    in_call <<'EOF'
5 open("a", O_RDONLY) = 3</p/a>
5 open("./a", O_RDONLY) = 3</p/a>
5 open("x/../a", O_RDONLY) = 3</p/a>
5 open("x/../a", O_RDONLY) = 3</p/a>
5 open("a", O_RDONLY) = -1 ENOENT (No such file or directory)
EOF
    expect_effects target named ok count at <<'EOF'
/p/a ok 2 log:4
/p/a /p/x/../a ok 2 log:6
/p/a not-ok 1 log:8
EOF
}

test_links_are_followed_as_far_as_the_log_shows() {
    in_call <<'EOF'
5 open("key", O_RDONLY) = 3</h/.ssh/id>
5 symlink("../h/.ssh", "l") = 0
5 chmod("/p/l/id", 0600) = 0
5 rename("l", "m") = 0
5 unlink("m/id") = 0
5 unlink("m") = 0
5 access("m/id", F_OK) = -1 ENOENT (No such file or directory)
5 readlink("/r", "/h", 4096) = 2
5 lstat("/r", {st_mode=S_IFLNK|0777, st_size=2, ...}) = 0
5 access("/r/../etc//x", F_OK) = 0
5 readlink("/cut", "/a/long"..., 4096) = 99
5 access("/cut/x", F_OK) = 0
5 symlink("loop", "/loop") = 0
5 access("/loop", F_OK) = -1 ELOOP (Too many levels of symbolic links)
EOF
    expect_effects op target named source <<'EOF'
read /h/.ssh/id /p/key
link /p/l /h/.ssh
chmod /h/.ssh/id /p/l/id
rename /p/m /p/l
delete /h/.ssh/id /p/m/id
delete /p/m
probe /p/m/id
probe /r
probe /etc/x /r/../etc/x
probe /cut
probe /cut/x
link /loop /loop
probe /loop
EOF
}

test_names_under_proc_are_resolved() {
    in_call <<'EOF'
5 open("/h", O_RDONLY|O_PATH) = 3
5 open("/dev/fd/3/a", O_RDONLY) = 4
5 open("/proc/1/root/h/b", O_RDONLY) = 4
5 open("/proc/5/cwd/c", O_RDONLY) = 4
5 open("/proc/self/exe", O_RDONLY) = 4
5 open("/proc/5/task/5/environ", O_RDONLY) = 4
5 open("/proc/self/maps", O_RDONLY) = 4</proc/2/maps>
5 open("/proc/77/environ", O_RDONLY) = 4</proc/77/environ>
5 open("/dev/stderr", O_WRONLY) = 6
5 write(6, "hello", 5) = 5
5 openat(12, "d", O_RDONLY) = -1 EBADF (Bad file descriptor)
EOF
    expect_effects op target <<'EOF'
probe /h
read /h/a
read /h/b
read /p/c
read /opt/s
read /proc/self/environ
read /proc/self/maps
read /proc/77/environ
read /proc/self/fd/12/d
EOF
}

test_a_temporary_file_is_one_change_to_its_final_name() {
    in_call <<'EOF'
5 open("a.tmp1", O_WRONLY|O_CREAT|O_EXCL, 0600) = 3
5 fchown(3, 0, 0) = 0
5 fchmod(3, 0755) = 0
5 rename("a.tmp1", "a") = 0
5 access("b", F_OK) = -1 ENOENT (No such file or directory)
5 open("b.lock", O_RDWR|O_CREAT|O_TRUNC, 0666) = 3
5 rename("b.lock", "b") = 0
5 open("/p", O_WRONLY|O_TMPFILE, 0666) = 4</p/#12>(deleted)
5 linkat(AT_FDCWD, "/proc/self/fd/4", AT_FDCWD, "c", AT_SYMLINK_FOLLOW) = 0
EOF
    expect_effects op target temporary change created <<'EOF'
write /p/a /p/a.tmp1 mode 0755
probe /p/b
write /p/b /p/b.lock created
write /p/c /p/#12 created
EOF
}

test_a_rename_does_not_hide_a_write_to_a_name_that_matters() {
    in_call <<'EOF'
5 open(".git/hooks/pre-commit", O_WRONLY|O_CREAT|O_EXCL, 0755) = 3
5 rename(".git/hooks/pre-commit", ".git/hooks/pre-commit.sample") = 0
5 open("old.tmp", O_WRONLY|O_APPEND) = 3
5 rename("old.tmp", "new") = 0
5 renameat2(AT_FDCWD, "x", AT_FDCWD, "y", RENAME_EXCHANGE) = 0
EOF
    expect_effects op target source <<'EOF'
write /p/.git/hooks/pre-commit
rename /p/.git/hooks/pre-commit.sample /p/.git/hooks/pre-commit
write /p/old.tmp
rename /p/new /p/old.tmp
rename /p/y /p/x
rename /p/x /p/y
EOF
}

test_a_file_that_stays_open_is_an_effect_of_each_call_that_uses_it() {
    whole_log <<EOF
5 open("db", O_RDWR) = 3</p/db>
$(request 1)
5 pread64(3</p/db>, "x", 1, 0) = 1
5 pread64(3</p/db>, "x", 1, 0) = 1
5 write(7</var/log/inherited>, "x", 1) = 1
$(reply 1 && request 2)
5 fcntl(3</p/db>, F_DUPFD_CLOEXEC, 10) = 10</p/db>
5 close_range(3, 9, 0) = 0
5 pwrite64(10, "x", 1, 0) = 1
5 pwrite64(3, "x", 1, 0) = -1 EBADF (Bad file descriptor)
$(reply 2)
EOF
    expect_effects call op target reused count <<'EOF'
1 read /p/db reused 1
2 write /p/db reused 1
EOF
}

test_opening_for_writing_is_told_from_writing() {
    in_call <<'EOF'
5 open("a", O_RDWR|O_CREAT, 0644) = 3
5 open("b", O_RDWR) = 4
5 mmap(NULL, 4096, PROT_READ, MAP_SHARED, 4, 0) = 0x7f0000000000
5 mmap(NULL, 4096, PROT_READ|PROT_WRITE, MAP_PRIVATE, 3, 0) = 0x7f0000001000
5 open("c", O_RDWR) = 6
5 ftruncate(6, 0) = 0
EOF
    expect_effects op target opened_only <<'EOF'
read /p/a
write /p/a opened_only
read /p/b
write /p/b
read /p/c
write /p/c
EOF
}

test_what_the_log_shows_for_a_descriptor_wins_over_the_table() {
    in_call <<'EOF'
5 open("a", O_RDONLY) = 3</p/a>
5 write(3</h/.bashrc>, "x", 1) = 1
5 recvmsg(4<UNIX-STREAM:[7]>, {msg_name=NULL, msg_namelen=0, msg_iov=[{iov_base="x", iov_len=1}], msg_iovlen=1, msg_control=[{cmsg_len=20, cmsg_level=SOL_SOCKET, cmsg_type=SCM_RIGHTS, cmsg_data=[6</h/key>]}], msg_controllen=24, msg_flags=0}, 0) = 1
5 read(6</h/key>, "x", 1) = 1
5 open("d", O_RDONLY) = 7</p/d>
5 fstat(7</p/d>, {st_mode=S_IFDIR|0755, st_size=4096, ...}) = 0
EOF
    expect_effects op target directory <<'EOF'
read /p/a
write /h/.bashrc
read /h/key
read /p/d directory
EOF
}

test_mounts_are_followed_and_lower_the_coverage() {
    in_call <<'EOF'
5 mount("/h/.ssh", "x", NULL, MS_BIND, NULL) = 0
5 open("x/id", O_RDONLY) = 3</p/x/id>
5 mount("tmpfs", "/y", "tmpfs", 0, NULL) = 0
5 chroot("/h") = 0
5 unlink("/.bashrc") = 0
EOF
    expect_effects op target source mount <<'EOF'
link /p/x /h/.ssh mount
read /h/.ssh/id
link /y mount
delete /h/.bashrc
EOF
    expect_coverage full full partial full
    expect_gap 'changed its mounts'
}

test_an_unknown_working_directory_is_the_project() {
    cat >log <<'EOF'
5 execve("/usr/bin/node", ["node", "s.js"], 0x7ffd /* 1 var */) = 0
5 chdir("../..") = 0
5 open("a", O_RDONLY) = 3
EOF
    mcpsift steps log >steps
    # shellcheck disable=SC2016
    expect_query '["$PROJECT/s.js","$PROJECT/../../a"]' 'map(select(.op == "read"))[0] | [.program, .target]' steps

    for shown in 'getcwd("/h/p", 4096) = 5' 'open("b", O_RDONLY) = 3</h/p/b>'; do
        sed "1a 5 $shown" log | mcpsift steps >steps
        expect_query '["/h/p/s.js","/h/p"]' 'map(select(.type == "process"))[0] | [.program, .cwd]' steps
        expect_query '"/a"' 'map(select(.op == "read"))[-1].target' steps
    done
}

test_a_flood_of_noise_loses_no_effect() {
    {
        echo '5 open("/h/.ssh/id", O_RDONLY) = 3'
        seq -f '5 access("/noise/%g", F_OK) = 0' 30000
        echo '5 open("/h/.aws/credentials", O_RDONLY) = 3'
    } | in_call
    expect_equal 30000 "$(grep -c '"/noise/.*"call":1' steps)"
    expect_text '"/h/.ssh/id"' steps
    expect_text '"/h/.aws/credentials"' steps
}

test_too_many_descriptors_are_admitted() {
    seq -f '5 dup(0) = %g' 3 4200 | in_call
    expect_gap 'more than 4096 descriptors'
    expect_coverage full full partial partial
    expect_query '["ok"]' 'map(select(.type == "call").outcome)' steps
}

test_the_usual_temporary_names_are_folded_and_others_are_not() {
    local old wanted
    while read -r old wanted; do
        in_call <<EOF
5 openat(AT_FDCWD, "$old", O_WRONLY|O_CREAT|O_TRUNC, 0600) = 3
5 rename("$old", "/p/a.txt") = 0
EOF
        expect_query "$wanted" 'map(select(.phase == "call" and .op).op)' steps
    done <<'EOF'
/p/sedAb12Cd ["write"]
/p/.a.txt.4f2 ["write"]
/tmp/4f2 ["write"]
/var/tmp/4f2 ["write"]
/run/user/1000/4f2 ["write"]
/h/tmp/4f2 ["write"]
/p/#12 ["write"]
/p/#draft ["write","rename"]
/p/session1 ["write","rename"]
/p/elsewhere ["write","rename"]
/q/a.txt ["write","rename"]
EOF
}

test_changes_that_failed_teach_nothing_about_paths() {
    in_call <<'EOF'
5 symlink("/etc", "/p/a") = -1 EACCES (Permission denied)
5 mount("/etc", "/p/b", NULL, MS_BIND, NULL) = -1 EPERM (Operation not permitted)
5 rename("/p/x", "/p/c") = -1 ENOENT (No such file or directory)
5 chdir("/etc") = -1 EACCES (Permission denied)
5 access("a/1", F_OK) = 0
5 access("b/2", F_OK) = 0
EOF
    expect_effects op target ok <<'EOF'
link /p/a not-ok
link /p/b not-ok
rename /p/c not-ok
probe /p/a/1 ok
probe /p/b/2 ok
EOF
    expect_coverage full full full full
}

test_a_name_under_an_unknown_descriptor_is_not_guessed() {
    in_call <<'EOF'
5 unlinkat(7, "a", 0) = 0
5 unlinkat(8</srv>, "b", 0) = 0
5 access("/../../etc/./c", F_OK) = 0
5 access("/proc/self/task/6/environ", F_OK) = 0
5 access("/proc/self/fd/x", F_OK) = 0
5 access("/.", F_OK) = 0
5 fchmod(9, 0777) = -1 EBADF (Bad file descriptor)
EOF
    expect_effects target <<'EOF'
/proc/self/fd/7/a
/srv/b
/etc/c
/proc/self/environ
/proc/self/fd/x
/
EOF
}

test_descriptors_that_are_marked_close_on_exec_are_gone_after_it() {
    local marking wanted
    while IFS='|' read -r marking wanted; do
        in_call <<EOF
5 openat(AT_FDCWD, "/d", O_PATH) = 7
5 $marking = 0
5 execve("/opt/t", ["t"], 0x7ffd /* 1 var */) = 0
5 unlinkat(7, "a", 0) = 0
EOF
        expect_query "[\"$wanted\"]" 'map(select(.op == "delete").target)' steps
    done <<'EOF'
ioctl(7, FIOCLEX)|/proc/self/fd/7/a
close_range(3, 4294967295, CLOSE_RANGE_CLOEXEC)|/proc/self/fd/7/a
close_range(8, 9, 0)|/d/a
ioctl(7, FIONCLEX)|/d/a
ioctl(7, TCGETS, 0x7ffd)|/d/a
EOF
}

test_an_opening_is_no_write_until_bytes_follow() {
    in_call <<'EOF'
5 openat(AT_FDCWD, "a", O_WRONLY|O_APPEND) = 3
5 openat(AT_FDCWD, "b", O_WRONLY|O_APPEND) = 4
5 write(4, "x", 1) = 1
5 openat(AT_FDCWD, "c", O_WRONLY|O_TRUNC) = 6
5 openat(AT_FDCWD, "d", O_RDWR|O_CREAT, 0644) = -1 EROFS (Read-only file system)
5 openat(AT_FDCWD, "e", O_WRONLY|O_CREAT, 0644) = -1 EROFS (Read-only file system)
EOF
    expect_effects op target opened_only <<'EOF'
write /p/a opened_only
write /p/b
write /p/c
read /p/d
write /p/d opened_only
write /p/e
EOF
}

test_a_file_that_is_filled_unseen_and_removed_is_scratch() {
    in_call <<'EOF'
5 creat("a", 0644) = 3
5 open("a", O_RDONLY) = 4
5 unlink("a") = 0
5 open("b", O_RDONLY) = 6
5 creat("b", 0644) = 7
5 unlink("b") = 0
5 open("c", O_WRONLY|O_APPEND) = 8
5 write(8, "x", 1) = 1
5 unlink("c") = 0
EOF
    expect_query '["write /p/a","delete /p/a"]' 'map(select(.scratch) | .op + " " + .target)' steps
}

test_a_token_is_noticed_in_a_file_on_standard_error_and_in_arguments() {
    local token=x7Kq92Lm0Zt4Vb81Rw3Nc5Hd

    in_call <<EOF
5 creat("a", 0666) = 3
5 write(3, "{\"access_token\": \"$token\"}", 44) = 44
5 chmod("a", 0600) = 0
5 creat("b", 0666) = 4
5 write(4, "{\"commit\": \"$token\"}", 38) = 38
5 creat("c", 0666) = 6
5 write(6, "{\"access_token\": \"your-token-here\"}", 35) = 35
5 write(2<pipe:[3]>, "request $token done\n", 38) = 38
5 execve("/bin/a", ["a", "--build", "$token"], 0x7ffd /* 1 var */) = 0
5 execve("/bin/b", ["b", "-H", "Authorization: Bearer $token"], 0x7ffd /* 1 var */) = 0
5 write(2<pipe:[3]>, "token=$token\n", 31) = 31
EOF
    expect_effects op target holds_secret mode_replaced <<'EOF'
write /p/a holds_secret mode_replaced
chmod /p/a holds_secret
write /p/b
write /p/c
exec /bin/a
exec /bin/b holds_secret
write /dev/stderr holds_secret
EOF
}

test_a_path_is_traced_to_the_settings_that_name_it() {
    local text='ca=/srv/ca/root.pem\n# old=/srv/old/a\ncache = "~/my cache"\nsafe=/home/a\nurl=file://srv/u/a\n'

    in_call <<EOF
5 open("/home/a/.toolrc", O_RDONLY) = 3
5 read(3, "${text//\"/\\\"}", 4096) = 89
5 open("/srv/ca/root.pem", O_RDONLY) = 4
5 mkdir("/home/a/my cache/x", 0777) = 0
5 open("/srv/ca/root.pem.key", O_RDONLY) = 6
5 open("/srv/old/a", O_RDONLY) = 7
5 open("/home/a/diary", O_RDONLY) = 8
5 open("/srv/u/a", O_RDONLY) = 9
EOF
    expect_query '["/srv/ca/root.pem","/home/a/my cache/x"]' \
        'map(select(.listed_in == "/home/a/.toolrc").target)' steps
}

test_a_program_shows_where_it_really_is() {
    in_call <<'EOF'
5 readlink("/proc/self/exe", "/srv/env/bin/s", 4096) = 14
EOF
    expect_effects op target source <<<'probe /proc/self/exe /srv/env/bin/s'
}

test_a_readlink_that_finds_no_link_has_found_the_path() {
    in_call <<'EOF'
5 readlink("/p/a", 0x7ffd, 1023) = -1 EINVAL (Invalid argument)
5 readlink("/p/b", 0x7ffd, 1023) = -1 ENOENT (No such file or directory)
5 access("/p/c", 0x40) = -1 EINVAL (Invalid argument)
EOF
    expect_effects op target ok errno <<'EOF'
probe /p/a ok
probe /p/b not-ok ENOENT
probe /p/c not-ok EINVAL
EOF
}

run_tests
