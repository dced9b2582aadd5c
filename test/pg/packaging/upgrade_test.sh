#!/bin/bash
# An extension that ALTER EXTENSION has updated equals one that was created at the new version.
# shellcheck source=test/pg/packaging/releases.sh
source test/pg/packaging/releases.sh

version=$(sql "SELECT extversion FROM pg_extension WHERE extname = 'route_router'")
stage_releases

# Runs the statements in a new database, and prints the extension's members and then everything in
# the database: definitions, comments, privileges and rows. pg_dump leaves out what belongs to an
# extension, so the catalogs are first made to forget that.
describe() (
  createdb described || exit
  trap 'dropdb described' EXIT
  export PGDATABASE=described
  sql "$1;
       SELECT extversion, extrelocatable, extconfig::regclass[], extcondition
       FROM pg_extension WHERE extname = 'route_router';
       WITH members AS (
         DELETE FROM pg_depend
         WHERE deptype = 'e'
           AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'route_router')
         RETURNING pg_describe_object(classid, objid, 0) AS member)
       SELECT member FROM members ORDER BY member;
       DELETE FROM pg_init_privs WHERE privtype = 'e'" &&
    pg_dump | grep -vE '^\\(un)?restrict '
)

fresh() { describe "CREATE EXTENSION route_router VERSION '$1'"; }
updated() {
  describe "$(created "$1"); ALTER EXTENSION route_router UPDATE TO '$2'"
}

current=$(fresh "$version")
expect_contains "the description has definitions" "CREATE FUNCTION public.route_resolve(" "$current"

for frozen in src/pg/upgrades/*.sql; do
  expect_eq "${frozen##*/} is released, so it stays as frozen (see docs/development.md)" \
    "$(<"$frozen")" "$(<"${SCRIPTS%/*}/${frozen##*/}")"
done
for release in "${RELEASES[@]}"; do
  expect_eq "$release updates to $version" "$current" "$(updated "$release" "$version")"
done

# The comparison itself, on a made-up next version and on upgrade scripts with one slip each.
additions="
  CREATE FUNCTION route_next() RETURNS int LANGUAGE sql IMMUTABLE RETURN 1;
  COMMENT ON FUNCTION route_next IS 'new';
  CREATE VIEW route_next_view AS SELECT route_next() AS n;
  GRANT SELECT ON route_next_view TO PUBLIC;
  CREATE TABLE route_next_table AS SELECT 'row' AS content;"
cat "$SCRIPTS--$version.sql" - <<<"$additions" >"$SCRIPTS--next.sql"
next=$(fresh next)

echo "$additions" >"$SCRIPTS--$version--next.sql"
expect_eq "a right upgrade script gives the same" "$next" "$(updated "$version" next)"

slip() {
  local result
  sed "$2" <<<"$additions" >"$SCRIPTS--$version--next.sql"
  result=$(updated "$version" next) && [[ $result != "$next" ]]
  expect_eq "an upgrade script is caught that $1" 0 $?
}
slip "forgets an object" '/route_next_view/d'
slip "has another body" 's/RETURN 1/RETURN 2/'
slip "has another volatility" 's/IMMUTABLE/STABLE/'
slip "forgets a comment" '/COMMENT/d'
slip "forgets a privilege" '/GRANT/d'
slip "has other rows" "s/'row'/'other'/"
slip "leaves an object outside the extension" \
  '/GRANT/a ALTER EXTENSION route_router DROP VIEW route_next_view;'

finish
