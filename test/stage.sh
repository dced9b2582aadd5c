# shellcheck shell=bash
# Builds the extension and runs it without installing it into PostgreSQL. Source this file.
#
# A stage is a temporary root with a copy of PostgreSQL's programs and links to its other files.
# PostgreSQL finds those relative to its own executable, so `make install DESTDIR=$STAGE` is all
# it takes, and the server never reads the checkout.
#
#   project_make ARG...            make in the current directory, for the server of $PG_CONFIG
#   stage_postgres                 a new stage without the extension; sets STAGE and STAGE_BINDIR
#   stage_extension                a new stage with this checkout built and installed
#   sandbox_start [NAME=VALUE...]  stage_extension, and a server in use that has the extension
#   server_crashes SERVER          prints the crashes in its log; fails if there are none

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=test/server.sh
source "$ROOT/test/server.sh"

export PG_CONFIG=${PG_CONFIG:-pg_config}
# The server's user must be able to read the stage.
umask 022
# The make that called this script has no say in those that it calls.
unset MAKEFLAGS MFLAGS MAKELEVEL

_is_conda() { [[ $("$PG_CONFIG" --cc 2>/dev/null) == *-conda-* ]]; }

project_make() {
  local options=() path=$PATH cache=()
  # conda-forge's builds name a compiler that they do not bring, and their flags would link the
  # prefix's own ICU and libstdc++ against the system's headers.
  if _is_conda; then
    options=(CC=gcc CXX=g++ CFLAGS=-O2 LDFLAGS= rpath= "EXTRA_CPPFLAGS=-idirafter test/pg/conda")
  fi
  # The packaging suite builds the same sources again in other directories.
  if [[ -d /usr/lib/ccache && :$PATH: != *:/usr/lib/ccache:* ]]; then
    path=/usr/lib/ccache:$PATH
    cache=("CCACHE_DIR=${CCACHE_DIR:-$ROOT/.build/ccache}")
  fi
  env PATH="$path" CCACHE_NOHASHDIR=1 "${cache[@]}" \
    make --silent --jobs="${JOBS:-$(nproc)}" PG_CONFIG="$PG_CONFIG" "${options[@]}" "$@"
}

# Links a directory's entries into the stage, but for an installed copy of this project.
_stage_links() {
  mkdir -p "$STAGE$1" &&
    find "$1/" -mindepth 1 -maxdepth 1 ! -name 'route_router*' ! -name extension \
      -exec ln -s -t "$STAGE$1" {} +
}

stage_postgres() {
  local bindir sharedir pkglibdir
  { read -r bindir && read -r sharedir && read -r pkglibdir; } \
    < <("$PG_CONFIG" --bindir --sharedir --pkglibdir) || return
  scratch_create || return
  if ! as_server_user test -r "$sharedir/postgres.bki"; then
    echo "user $(as_server_user id -un) cannot read PostgreSQL's files in \"$sharedir\"" >&2
    return 1
  fi
  STAGE=$(mktemp -d "$SCRATCH/stage.XXXXXX") && chmod 755 "$STAGE" || return
  STAGE_BINDIR=$STAGE$bindir
  mkdir -p "$STAGE_BINDIR" &&
    cp "$bindir"/{postgres,initdb,psql,createdb,dropdb,vacuumdb,pgbench,pg_*} "$STAGE_BINDIR" &&
    _stage_links "$sharedir" && _stage_links "$sharedir/extension" && _stage_links "$pkglibdir" ||
    return
  # conda's programs cannot find their files relative to themselves. Instead each built-in path
  # is padded so that the installer can write a prefix into it; do the same to the copies.
  if _is_conda; then
    PREFIX=${bindir%/*} STAGE=$STAGE perl -0777 -pi -e '
      my $room = length $ENV{STAGE};
      s{(?<=\0)(\Q$ENV{PREFIX}\E/(?:bin|lib|share)[^\0]*)\0{$room}(?=\0)}{$ENV{STAGE}$1}g
    ' "$STAGE_BINDIR"/{postgres,initdb,pg_config}
  fi
}

stage_extension() {
  stage_postgres && project_make -C "$ROOT" install DESTDIR="$STAGE" >&2
}

# shellcheck disable=SC2120 # The settings are optional.
sandbox_start() {
  stage_extension && server_start "$STAGE_BINDIR" "$@" || return
  # The stage has a pg_config too, which is not the one to build with.
  PG_CONFIG=$(command -v "$PG_CONFIG")
  export STAGE STAGE_BINDIR SERVER PATH=$STAGE_BINDIR:$PATH
  psql -Xq -c 'CREATE EXTENSION route_router'
}

server_crashes() {
  grep -aE -A2 'was terminated by signal|terminate called|^TRAP: |\] PANIC: ' "$1/log"
}
