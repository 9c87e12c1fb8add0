#!/usr/bin/env bash
# The committed tree as others get it: a clone, a tarball, a Debian package, an arm64 build.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

# expect_working BIN: with every checkout in this directory gone, the main job and selftest run.
expect_working() {
    rm -rf clone mcpsift-*/
    PATH=$1:/usr/bin:/bin expect_status 1 mcpsift report "$DATA/runs/leaky"
    expect_text id_ed25519 out
    PATH=$1:/usr/bin:/bin expect_status 0 mcpsift selftest
}

test_a_clone_installs() {
    git clone -q "file://$ROOT" clone
    make -sC clone install PREFIX="$PWD/prefix"
    expect_working "$PWD/prefix/bin"
}

test_the_tarball_makes_a_debian_package() {
    make -sC "$ROOT" dist BUILD="$PWD"
    tar xf mcpsift-*.tar.gz
    make -sC mcpsift-*/ deb
    dpkg-deb --field mcpsift-*/build/*.deb Depends >depends
    expect_text libjansson4 depends
    dpkg-deb --extract mcpsift-*/build/*.deb root
    expect_working "$PWD/root/usr/bin"
}

# Unpacks arm64 libraries into ./root, with package lists of its own, so the system stays as it is.
fetch_arm_libraries() {
    local options=(-o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o APT::Sandbox::User=root
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache")
    mkdir -p lists/partial cache
    apt-get -qq "${options[@]}" update
    apt-get -qq "${options[@]}" download \
        {libjansson4,libjansson-dev,libpcre2-8-0,libpcre2-dev,libssl3,libssl-dev}:arm64
    for package in *.deb; do dpkg-deb --extract "$package" root; done
}

test_arm64_gives_the_same_bytes() {
    local libraries=$PWD/root/usr/lib/aarch64-linux-gnu tool
    fetch_arm_libraries
    PKG_CONFIG_LIBDIR=$libraries/pkgconfig PKG_CONFIG_SYSROOT_DIR=$PWD/root \
        make -sC "$ROOT" BUILD="$PWD/arm" CC=aarch64-linux-gnu-gcc \
        CPPFLAGS="-Werror -isystem $PWD/root/usr/include/aarch64-linux-gnu"

    for tool in steps effects redact show check diff graph report; do
        set -- "$DATA"/runs/{clean,leaky} "$DATA"/formats/{envelope.jsonl,har.har,otlp.json}
        mcpsift "$tool" "$@" >native || true
        qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$libraries" \
            "arm/bin/mcpsift-$tool" "$@" >emulated || true
        [[ -s native ]] || fail "$tool printed nothing"
        cmp native emulated
    done
}

run_tests
