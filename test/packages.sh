#!/bin/bash
# Installs the Debian packages that are missing for some groups: test/packages.sh GROUP...
set -euo pipefail

libraries="libpcre2-dev libyaml-dev libicu-dev libmd-dev libfmt-dev nlohmann-json3-dev libdtl-dev libpq-dev libmariadb-dev"
# "build" also has a PostgreSQL server and its headers, which the command does not need.
declare -A groups=(
  [command]="g++ make help2man $libraries"
  [build]="g++ make $libraries"
  [test]="libgtest-dev openjdk-17-jdk-headless ccache git jq unzip dpkg-dev help2man mariadb-server-core mariadb-client cmark-gfm"
  [lint]="clang-format clang-tidy shellcheck libgtest-dev"
  [bench]="openjdk-17-jdk-headless time git"
  [fuzz]="clang libclang-rt-dev"
  [dist]="git"
  [deb]="dpkg-dev help2man"
)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 -o DPkg::Use-Pty=0 "$@" >/dev/null
}

has_postgres() {
  local pg_config=${PG_CONFIG:-pg_config}
  [[ -f $("$pg_config" --pgxs) && -f $("$pg_config" --includedir-server)/postgres.h &&
    -x $("$pg_config" --bindir)/postgres ]]
} 2>/dev/null

# The newest major version that is partly there, else the distribution's own.
postgres_version() {
  local version
  version=$(printf '%s\n' /usr/lib/postgresql/*/bin/postgres /usr/include/postgresql/*/server |
    cut -d/ -f4,5 | grep -oE '\b(1[4-9]|[2-9][0-9])\b' | sort -n | tail -n 1) || true
  echo "${version:-$(apt-cache depends postgresql | sed -n 's/.*: postgresql-\([0-9]*\)$/\1/p')}"
}

missing=()
postgres_missing=false
for group; do
  if [[ ! -v groups[$group] ]]; then
    echo "no package group \"$group\"; there are: ${!groups[*]}" >&2
    exit 2
  fi
  if [[ $group == build ]] && ! has_postgres; then
    if [[ ${PG_CONFIG:-pg_config} != pg_config ]]; then
      echo "PG_CONFIG=$PG_CONFIG does not lead to a PostgreSQL server and its headers" >&2
      exit 2
    fi
    postgres_missing=true
  fi
  # Elsewhere than on Debian and its kin, the packages are the user's to install.
  command -v apt-get >/dev/null || continue
  read -ra packages <<<"${groups[$group]}"
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${packages[@]}" 2>/dev/null) ||
    true
  for package in "${packages[@]}"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
done

if ((${#missing[@]} == 0)) && ! $postgres_missing; then exit 0; fi
wanted=${missing[*]}
if $postgres_missing; then wanted+="${wanted:+ }postgresql-N postgresql-server-dev-N"; fi
if ! command -v apt-get >/dev/null || { ((EUID != 0)) && ! command -v sudo >/dev/null; }; then
  echo "Install these packages first, or their like (N is 14 to 18): $wanted" >&2
  exit 1
fi

echo "Some Debian packages are missing; updating the package lists" >&2
apt_get update
if $postgres_missing; then
  version=$(postgres_version)
  missing+=("postgresql-$version" "postgresql-server-dev-$version")
  # Debian would create and start a cluster, which nothing here uses.
  no_cluster=/etc/postgresql-common/createcluster.d/route_router.conf
  as_root mkdir -p "${no_cluster%/*}"
  trap 'as_root rm -f "$no_cluster"' EXIT
  echo 'create_main_cluster = false' | as_root tee "$no_cluster" >/dev/null
fi
echo "Installing ${missing[*]}" >&2
apt_get install -y --no-install-recommends "${missing[@]}"
