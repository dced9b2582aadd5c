#!/bin/bash
# What holds for every object of the extension. A new one is checked without being listed here.
# shellcheck source=test/pg/lib.sh
source test/pg/lib.sh

load_sample
sql "CREATE VIEW member AS
     SELECT o.*, classid, objid
     FROM pg_depend, pg_identify_object(classid, objid, 0) AS o
     WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'route_router')
       AND NOT EXISTS (SELECT FROM pg_depend AS part
                       WHERE (part.classid, part.objid, part.deptype)
                           = (pg_depend.classid, pg_depend.objid, 'i'));
     CREATE VIEW function AS
     SELECT p.* FROM pg_proc AS p JOIN member ON classid = 'pg_proc'::regclass AND objid = p.oid"

none() { expect_eq "$1" "" "$(sql "$2" 2>&1)"; }

public=$(sql "SELECT proname FROM function WHERE proname !~ '^_'
              UNION SELECT name FROM member WHERE name !~ '^_' ORDER BY 1")
expect_contains "the members are found" route_resolve "$public"
expect_eq "test/pg exercises every public function and view" "$public" \
  "$(grep -ohP ':ext\.\K\w+' test/pg/{calls.sql,lib.sh,restore_test.sh} | LC_ALL=C sort -u)"
# shellcheck disable=SC2016 # Dollar quotes.
expect_eq "every call gives rows" "" "$(calls | sed -E 's/(.*);/SELECT $q$\1$q$ WHERE NOT EXISTS (\1);/' |
  psql -XAtq -v ext=public 2>&1)"

none "every object has a comment" "
  SELECT identity FROM member WHERE obj_description(objid, classid::regclass::name) IS NULL"
none "every name is route_* or _route_*" "SELECT identity FROM member WHERE identity !~ '^public\._?route_'"
none "every body is in C, or binds its names at installation" "
  SELECT proname FROM function WHERE prokind <> 'a' AND probin IS NULL AND prosqlbody IS NULL"
none "no function runs with its owner's rights" "SELECT proname FROM function WHERE prosecdef"
expect_eq "public functions are immutable and parallel safe, but for these" \
  "s|s|route_audit(jsonb) route_definition(regclass) route_diff(jsonb,jsonb) route_merge_check(jsonb,text,text) \
route_migration_plan(jsonb,jsonb) route_migration_report(jsonb,jsonb) route_migration_runbook(jsonb,jsonb) \
route_plan(jsonb) route_report(jsonb) route_sinks(jsonb)
s|u|route_key_collisions(jsonb,text,text,interval,boolean)
v|r|route_cache_reset() route_cache_stats()
v|u|route_guard(text,jsonb,text,text[])" \
  "$(sql "SELECT provolatile, proparallel, string_agg(oid::regprocedure::text, ' ' ORDER BY proname)
          FROM function WHERE proname !~ '^_' AND (provolatile, proparallel) <> ('i', 's')
          GROUP BY 1, 2 ORDER BY 1, 2")"
none "no function promises more than one of the extension's that it calls" "
  SELECT caller.proname, callee.proname
  FROM pg_depend
  JOIN function AS caller ON classid = 'pg_proc'::regclass AND objid = caller.oid
  JOIN function AS callee ON refclassid = 'pg_proc'::regclass AND refobjid = callee.oid
  WHERE strpos('isv', caller.provolatile::text) < strpos('isv', callee.provolatile::text)
     OR strpos('sru', caller.proparallel::text) < strpos('sru', callee.proparallel::text)"
none "no immutable function reads a table" "
  SELECT proname FROM function WHERE provolatile = 'i' AND prosqlbody::text ~ ':rtekind 0 '"

none "every public function is in C" "
  SELECT proname FROM function WHERE proname !~ '^_' AND prokind <> 'a' AND probin IS NULL"
none "and strict, unless doing nothing would read as clean" "
  SELECT proname FROM function WHERE probin IS NOT NULL AND prorettype <> 'internal'::regtype
    AND proisstrict = (proname ~ 'report|runbook|guard' OR coalesce('hint' = ANY (proargnames), false))"
while read -r call; do
  expect_contains "$call raises" 22004 "$(sql "SELECT $call" -v VERBOSITY=verbose 2>&1)"
done < <(sql "SELECT format('%s(%s)', proname, regexp_replace(oidvectortypes(proargtypes), '(^|, )', '\\1NULL::', 'g'))
              FROM function WHERE probin IS NOT NULL AND NOT proisstrict AND pronargs > 0
                AND prorettype <> 'internal'::regtype")

expect_eq "the library exports what the script names, and nothing else" \
  "$(sql "SELECT unnest(ARRAY[prosrc, 'pg_finfo_' || prosrc]) FROM function WHERE probin IS NOT NULL
          UNION VALUES ('Pg_magic_func'), ('_PG_init') ORDER BY 1")" \
  "$(nm --dynamic --defined-only --format=just-symbols \
    "$STAGE$("$PG_CONFIG" --pkglibdir)/route_router.so" | LC_ALL=C sort)"

sql "DROP VIEW function, member; DROP EXTENSION route_router"
none "DROP EXTENSION leaves nothing" "
  SELECT pg_describe_object(classid, objid, 0) FROM pg_depend WHERE refobjid = 'public'::regnamespace
    AND refclassid = 'pg_namespace'::regclass"
finish
