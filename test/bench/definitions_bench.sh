#!/bin/bash
# The command on 10,000 and 100,000 tables of 30 columns in 100 shapes, in each form; on files that
# repeat one row; and on dumps with 1 GB of rows. All is for Flink CDC 3.7. TABLES, REPEATS_MB and
# ROWS_MB make it smaller.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

tables=${TABLES:-100000}
repeats_mb=${REPEATS_MB:-240}
rows_mb=${ROWS_MB:-1024}

# generate FORM COUNT: shape K has a column of its own, and its shards are in the database svcK.
generate() {
  LC_ALL=C awk -v form="$1" -v count="$2" 'BEGIN {
    split("int varchar(64) decimal(12,2) date text", types, " ")
    if (form == "export") print "table_schema\ttable_name\tcolumn_name\tordinal_position\tcolumn_type\tis_nullable\tcolumn_key\textra"
    if (form == "pg_dump") print "SET search_path = public;"
    for (i = 0; i < count; i++) {
      db = "svc" i % 100
      table = "orders_" int(i / 100)
      id = db "." table
      if (form == "mysqldump") {
        printf "\n--\n-- Table structure for table `%s`\n--\n\nDROP TABLE IF EXISTS `%s`.`%s`;\n", table, db, table
        print "/*!40101 SET @saved_cs_client     = @@character_set_client */;"
        print "/*!50503 SET character_set_client = utf8mb4 */;"
      }
      if (form == "mysqldump") printf "CREATE TABLE `%s`.`%s` (\n  `id` bigint NOT NULL AUTO_INCREMENT", db, table
      if (form == "pg_dump") printf "CREATE TABLE %s (\n  id bigint NOT NULL", id
      if (form == "export") printf "%s\t%s\tid\t1\tbigint\tNO\tPRI\tauto_increment\n", db, table
      if (form == "json") printf "{\"id\": \"%s\", \"dialect\": \"mysql\", \"primary_key\": [\"id\"], \"columns\": [{\"name\": \"id\", \"type\": \"bigint\", \"nullable\": false, \"generated\": true}", id
      for (c = 2; c <= 30; c++) {
        name = "column_" (c == 30 ? db : c)
        type = types[c % 5 + 1]
        if (form == "mysqldump") printf ",\n  `%s` %s DEFAULT NULL", name, type
        if (form == "pg_dump") printf ",\n  %s %s", name, type
        if (form == "export") printf "%s\t%s\t%s\t%d\t%s\tYES\t\t\n", db, table, name, c, type
        if (form == "json") printf ", {\"name\": \"%s\", \"type\": \"%s\"}", name, type
      }
      if (form == "mysqldump") {
        printf ",\n  PRIMARY KEY (`id`)\n) ENGINE=InnoDB AUTO_INCREMENT=%d DEFAULT CHARSET=utf8mb4;\n", i + 2
        print "/*!40101 SET character_set_client = @saved_cs_client */;"
      }
      if (form == "json") print "]}"
      if (form == "pg_dump") {
        printf ");\nALTER TABLE ONLY %s ALTER COLUMN id SET DEFAULT nextval(\047%s_id_seq\047::regclass);\n", id, id
        printf "ALTER TABLE ONLY %s ADD CONSTRAINT %s_pkey PRIMARY KEY (id);\n", id, table
      }
    }
  }'
}

cat >"$SCRATCH/pipeline.yaml" <<'YAML'
# flink-cdc: 3.7
route:
  - source-table: svc(\d+).orders_\d+
    sink-table: ods.orders_$1
YAML
audit=(route-audit "$SCRATCH/pipeline.yaml" "$SCRATCH/tables")

for form in mysqldump pg_dump export json; do
  generate $form $((tables / 10)) >"$SCRATCH/tables"
  expect_contains "$form: the keys are read" key_collision "$("${audit[@]}")"
  read -r small_ms _ < <(measure "${audit[@]}")
  generate $form "$tables" >"$SCRATCH/tables"
  read -r ms kb < <(measure "${audit[@]}")
  ratio "$form: $tables tables to $((tables / 10))" "$ms" "$small_ms" 13
  at_most "$form: $tables tables" "$kb" 500
  [[ $form == mysqldump ]] || continue
  read -r words_ms ms < <(best_shell_ms "LC_ALL=C wc -w ${audit[2]@Q}" "${audit[*]@Q}")
  ratio "$form on 3.7: $tables tables to wc -w" "$ms" "$words_ms" 4
done

# repeats LABEL HEADER ROW ARGUMENT...: the file has whole rows only, and is also standard input.
repeats() {
  local kb
  { echo "$2" && yes "$3" | head -n $((((repeats_mb << 20) - 100) / (${#3} + 1))); } >"$SCRATCH/tables"
  read -r _ kb < <(RUNS=1 measure route-audit "$SCRATCH/pipeline.yaml" "${@:4}" < <(cat "$SCRATCH/tables"))
  at_most "$1 on 3.7: $repeats_mb MB of one row" "$kb" 100
}
repeats list '' svc1.orders_1 "$SCRATCH/tables"
repeats 'CSV in a pipe' table_schema,table_name,table_type 'svc1,orders_1,BASE TABLE' -
repeats export table_schema,table_name,column_name,column_type svc1,orders_1,id,int -
repeats json '' '{"id": "svc1.orders_1"}' -
repeats --expect '' svc1.orders_1,ods.orders_1 --expect -

# The rows come through a pipe, so that they need no disk. They are of 64 bytes each.
row=$(printf '%56s' '')
rows() { yes "$1" | head -n $((rows_mb * 16384)); }
mysqldump_with_rows() {
  generate mysqldump 100
  echo 'INSERT INTO svc0.orders_0 VALUES'
  rows "(1,'$row'),"
  echo "(1,'');"
}
pg_dump_with_rows() {
  generate pg_dump 100
  echo 'COPY svc0.orders_0 FROM stdin;'
  rows "123456"$'\t'"$row"
  echo '\.'
}
read -r _ kb < <(mysqldump_with_rows | RUNS=1 measure route-audit "$SCRATCH/pipeline.yaml" -)
at_most "mysqldump: $rows_mb MB of rows" "$kb" 100
read -r _ kb < <(pg_dump_with_rows | RUNS=1 measure route-audit "$SCRATCH/pipeline.yaml" -)
at_most "pg_dump: $rows_mb MB of rows" "$kb" 100
finish
