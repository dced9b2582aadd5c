#!/bin/bash
# A git clone, the zip and the Debian package: each, installed outside the checkout into a stage
# of its own, does the main job.
# shellcheck source=test/lib.sh
source test/lib.sh

version=$(sql "SELECT extversion FROM pg_extension WHERE extname = 'route_router'")
pipeline=$ROOT/docs/examples/pipeline.yaml
tables=$ROOT/docs/examples/tables.txt

# does_main_job SOURCE COMMAND_DIRECTORY, with the files that SOURCE put into the current stage.
does_main_job() {
  server_start "$STAGE_BINDIR"
  check "$1: CREATE EXTENSION" sql 'CREATE EXTENSION route_router'
  expect_eq "$1: routes a shard" "{ods.orders0}|{ods.orders}" "$(sql "
    SELECT route_resolve(id, rules, version => '3.6'), route_resolve(id, rules)
    FROM route_from_yaml(:'yaml') rules, CAST('order_db_1.orders_10' AS text) id" \
    -v yaml="$(<"$pipeline")")"
  server_stop "$SERVER"

  expect_status "$1: route-audit plans the sample's upgrade" 1 \
    env -C "$SCRATCH" PATH="$2:/usr/bin:/bin" \
    route-audit "$pipeline" "$tables" --from 3.6 --fail-on warning
  expect_contains "$1: route-audit counts the tables that move" 377 "$OUTPUT"
}

# What is in the stage by this project's names. PostgreSQL itself may be in a folder of such a name.
staged_files() {
  (cd "$STAGE" && find . -name '*route[-_]*' ! -type d | LC_ALL=C sort)
}

# A repository of the files as they are now, committed or not.
git() { command git -c user.name=test -c user.email=test@example.com "$@"; }
export GIT_CONFIG_GLOBAL=/dev/null
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
git init --quiet --bare "$SCRATCH/origin.git"
git --git-dir="$SCRATCH/origin.git" --work-tree=. add --all
git --git-dir="$SCRATCH/origin.git" --work-tree=. commit --quiet --message=Snapshot

clone="$SCRATCH/a clone"
check "clone: from a URL" git clone "file://$SCRATCH/origin.git" "$clone"
stage_postgres
check "clone: make install" project_make -C "$clone" install DESTDIR="$STAGE"
does_main_job clone "$STAGE_BINDIR"
installed=$(staged_files)
check "clone: make uninstall" project_make -C "$clone" uninstall DESTDIR="$STAGE"
expect_eq "clone: nothing is left installed" "" "$(staged_files)"

check "zip: make dist" project_make -C "$clone" dist
check "zip: unpacks" unzip -q "$clone/route_router-$version.zip" -d "$SCRATCH"
unpacked=$SCRATCH/route_router-$version
expect_eq "zip: META.json names this release" "route_router $version $version postgresql" \
  "$(jq -r '[.name, .version, .provides.route_router.version, .license] | join(" ")' \
    "$unpacked/META.json")"
while read -r file; do
  check "zip: has $file" test -s "$unpacked/$file"
done < <(jq -r '"LICENSE", (.provides[] | .file, .docfile)' "$unpacked/META.json")
stage_postgres
check "zip: make install" project_make -C "$unpacked" install DESTDIR="$STAGE"
expect_eq "zip: installs what a clone does" "$installed" "$(staged_files)"
does_main_job zip "$STAGE_BINDIR"

if [[ $("$PG_CONFIG" --bindir) == /usr/lib/postgresql/* ]]; then
  check "deb: make deb" project_make -C "$clone" deb
  deb=$(echo "$clone"/postgresql-*-route-router_"$version"-1_*.deb)
  command_deb=$(echo "$clone"/route-audit_"$version"-1_*.deb)
  check "deb: apt accepts both packages" apt-get --simulate install "$deb" "$command_deb"
  check "deb: and the command's alone" apt-get --simulate install "$command_deb"
  depends=$(dpkg-deb --field "$deb" Depends)
  for package in postgresql- route-audit libpcre2-8 libyaml libstdc++; do
    expect_contains "deb: the extension depends on $package" "$package" "$depends"
  done
  expect_eq "deb: but on no client library" "" "$(grep -oE 'libpq|mariadb' <<<"$depends")"
  depends=$(dpkg-deb --field "$command_deb" Depends)
  expect_eq "deb: the command needs the clients and no server" $'libmariadb\nlibpq' \
    "$(grep -oE 'libmariadb|libpq|postgresql|mariadb-' <<<"$depends")"
  stage_postgres
  check "deb: the extension unpacks" dpkg-deb --extract "$deb" "$STAGE"
  check "deb: the command unpacks" dpkg-deb --extract "$command_deb" "$STAGE"
  expect_eq "deb: they hold what a clone installs" "$installed" \
    "$(staged_files | grep -vE '^\./usr/(bin|share/(doc|man))/')"
  check "deb: the command is still in PostgreSQL's bindir" "$STAGE_BINDIR/route-audit" --help
  expect_contains "deb: the command has a manual page" "route_router $version" \
    "$(zcat "$STAGE/usr/share/man/man1/route-audit.1.gz")"
  does_main_job deb "$STAGE/usr/bin"
else
  expect_status "deb: refused for a server that is not Debian's" 2 project_make -C "$clone" deb
fi

expect_eq "building and packaging leave no untracked file" "" "$(git -C "$clone" status --short)"
finish
