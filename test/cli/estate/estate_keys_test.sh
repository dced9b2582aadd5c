#!/bin/bash
# --check-keys on a sink that jobs fill from two databases.
# shellcheck source=test/cli/estate/lib.sh
source test/cli/estate/lib.sh

for region in eu us; do
  createdb "${PGDATABASE}_$region"
  PGDATABASE=${PGDATABASE}_$region sql 'CREATE TABLE t (id serial PRIMARY KEY); CREATE TABLE u (name text PRIMARY KEY)'
  SOURCE='type: postgres' job $region.yaml "$region.public.\\.*" 'type: doris' 'public.\.*' 'ods.<>'
  sed -i "s/'ods.<>'/&, replace-symbol: '<>'/" $region.yaml
done
in_region() { PGDATABASE=${PGDATABASE}_$1 sql "$2"; }
eu="name: eu, pipeline: eu.yaml, database: ${PGDATABASE}_eu"
estate "$eu" "name: us, pipeline: us.yaml, database: ${PGDATABASE}_us"
keys() { json '[.keys[] | .sink_table, .result, .lost_rows]' --check-keys; }
collisions() { json '[.findings[] | select(.code == "key_collision").severity]' "$@"; }

expect_eq "each counts its own ids" '["warning"]' "$(collisions)"
in_region eu "INSERT INTO t VALUES (1), (2), (3); INSERT INTO u VALUES ('a'), ('c')"
in_region us "INSERT INTO t VALUES (4), (5); INSERT INTO u VALUES ('b')"
expect_eq "no key is in both" '["ods.t","disjoint",0,"ods.u","disjoint",0]' "$(keys)"
expect_eq "so the warning goes" '["info"]' "$(collisions --check-keys)"
in_region us "INSERT INTO t VALUES (2), (3); INSERT INTO u VALUES ('c')"
expect_eq "keys in both" '["ods.t","collide",2,"ods.u","collide",1]' "$(keys)"
expect_eq "are errors" '["error","error"]' "$(collisions --check-keys)"
expect_status "and fail the run" 1 route-audit --estate estate.yaml --check-keys
expect_contains "the report tells the two tables apart" $'`public.t` of job `us`' "$OUTPUT"
expect_contains "and so does the finding" '"public.t" of job "us"' \
  "$(json '.findings[].message' --check-keys)"
in_region eu 'CREATE TABLE t_2 (id serial PRIMARY KEY); INSERT INTO t_2 VALUES (100)'
SOURCE='type: postgres' job both.yaml 'eu.public.t\.*' 'type: doris' 'public.t\.*' ods.t
estate "${eu/eu.yaml/both.yaml}" "name: us, pipeline: us.yaml, database: ${PGDATABASE}_us"
expect_eq "a sink that loses rows is not called disjoint for one job" '["error"]' \
  "$(collisions --check-keys)"
in_region eu 'DROP TABLE t_2'

printf 'public.%s\n' t u >us.txt
estate "$eu" 'name: us, pipeline: us.yaml, tables: us.txt'
expect_eq "a job without a database" '["ods.t","undecided",null,"ods.u","undecided",null]' "$(keys)"
estate "$eu" "${eu/name: eu/name: again}"
expect_eq "a table that is read twice does not collide with itself" '[] 2' \
  "$(keys) $(found read_twice | wc -l)"
estate "$eu" "name: again, pipeline: eu.yaml, database: 'dbname=${PGDATABASE}_eu'"
expect_eq "however its server is spelled" '[] 2' "$(keys) $(found read_twice | wc -l)"
for region in eu us; do dropdb "${PGDATABASE}_$region"; done
finish
