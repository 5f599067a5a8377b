#!/bin/sh
# Starts the provider with the Python beside it. Under Terraform this needs no program on the PATH.
host_loader='@LOADER@' # empty on macOS

case $0 in
*/*) launcher=$0 ;;
*) launcher=./$0 ;;
esac
while [ ! -d "${launcher%/*}/_internal" ] && [ -L "$launcher" ]; do
  link=$(readlink "$launcher") || exit
  case $link in
  /*) launcher=$link ;;
  *) launcher=${launcher%/*}/$link ;;
  esac
done
prefix=${launcher%/*}/_internal
if [ ! -d "$prefix" ]; then
  # Terraform shows a plugin's first line of output when it is not a handshake.
  echo "$prefix is missing. Keep this file with the rest of its zip."
  exit 1
fi

# A CI artifact or a copy can lose its files' modes, and people then restore only this file's.
run() {
  [ -x "$1" ] || chmod +x "$1" 2>/dev/null
  [ -x "$1" ] && exec "$@"
  echo "$1 is missing or not executable. Run chmod +x on it, or unpack the zip again."
  exit 1
}

# Python heeds these two even with -I. The host's OpenSSL settings are not for our OpenSSL.
unset PYTHONEXECUTABLE __PYVENV_LAUNCHER__
export OPENSSL_CONF=
set -- "$prefix/bin/python@PYTHON@" -I -S -B -X utf8 -X pinned_libraries -X "launcher=$launcher" \
  "$prefix/start.pyc" "$@"
[ -n "$host_loader" ] || run "$@"

# Prefer the host's glibc, which has the host's fixes and name services. The loader is asked, since
# Alpine and NixOS may have a stand-in at its path.
case $("$host_loader" "$prefix/glibc/getconf" GNU_LIBC_VERSION 2>&1) in
*"glibc 2.2"[89]* | *"glibc 2."[3-9][0-9]*) exec "$host_loader" "$@" ;;
esac

unset LD_PRELOAD # whatever it names was built for another C library
# The loader splits this at colons, as in a registry's host:port, before it fills in $ORIGIN.
# shellcheck disable=SC2016
run "$prefix/glibc/${host_loader##*/}" --library-path '$ORIGIN/../glibc' "$@"
