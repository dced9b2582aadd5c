#!/bin/bash
# Auditing this database on 3.7: 5,000 shards of 20 columns, each with a sequence and two defaults.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

# shellcheck disable=SC2016 # $1 is the rule's.
sql "CREATE SCHEMA app;
     SELECT string_agg(format('column_%s %s', n, ('{int,varchar(64),\"numeric(12,2)\",date,text}'::text[])[n % 5 + 1]), ', ')
       AS columns FROM generate_series(4, 20) AS n \gset
     SELECT format('CREATE TABLE app.f%s_%s (id bigserial PRIMARY KEY, at timestamptz DEFAULT now(), state int DEFAULT 0, %s);
                    ALTER TABLE app.f%1\$s_%2\$s REPLICA IDENTITY FULL',
                   translate((n / 100)::text, '0123456789', 'abcdefghij'), n % 100, :'columns')
     FROM generate_series(0, 4999) AS n \gexec
     VACUUM ANALYZE;
     CREATE TABLE job AS SELECT route_from_yaml(:'yaml') AS rules" -v yaml='# flink-cdc: 3.7
source: {type: postgres, tables: shop.app.\.*}
route:
  - {source-table: "app.([a-z]+)_\\d+", sink-table: ods.$1}' || exit

audit="FROM job, route_audit(rules) WHERE code = 'key_collision'"
check="FROM job, route_check(ARRAY(SELECT route_definition(relid) FROM route_catalog), rules)
       WHERE code = 'key_collision'"
expect_eq "both read the keys" '50|50' "$(sql "SELECT (SELECT count(*) $audit), (SELECT count(*) $check)")"
read -r columns_ms audit_ms check_ms < <(best_ms '' "
  SELECT count(attname), count(format_type(atttypid, atttypmod))
  FROM pg_attribute JOIN pg_class ON oid = attrelid
  WHERE relnamespace = 'app'::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped" \
  "SELECT count(*) $audit" "SELECT count(*) $check")
ratio "route_audit(rules) on 3.7, to reading the columns" "$audit_ms" "$columns_ms" 4
ratio "route_check and route_definition, to the same" "$check_ms" "$columns_ms" 8
finish
