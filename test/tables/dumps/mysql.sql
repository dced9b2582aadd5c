-- DDL as people write it. The suite loads it into MariaDB, and reads it as it stands too.
CREATE DATABASE gone;
CREATE TABLE gone.t (a int);
DROP DATABASE gone;
CREATE DATABASE IF NOT EXISTS shop_1 DEFAULT CHARSET utf8mb4;
CREATE DATABASE `shop.2`;
use shop_1

create table orders_0 (
  ID bigint unsigned not null auto_increment comment 'it''s; CREATE TABLE x (a int)',
  region SMALLINT(3) ZEROFILL DEFAULT 1,
  note varchar(20) character set latin1 collate latin1_bin default 'a,b' check (note <> ')'),
  amount NUMERIC(12, 2) DEFAULT -1.5e2,
  made timestamp(3) not null default current_timestamp(3) on update current_timestamp(3),
  twice int as (region * 2) virtual,
  raw blob,
  constraint pk primary key using btree (id, Region),
  unique key (note(5) desc),
  index by_made (made)
) engine = InnoDB auto_increment = 7 comment = 'DROP TABLE orders_0';
CREATE TABLE orders_1 LIKE orders_0;
CREATE TABLE `shop.2`.`订单 ``x``` (LIKE shop_1.orders_0);
CREATE TABLE IF NOT EXISTS orders_1 (other int);

CREATE TABLE types (
  a BOOL, b INTEGER, c INT8, d DEC, e FIXED(5), f DOUBLE PRECISION, g REAL, h FLOAT(30),
  i FLOAT(7,3) UNSIGNED, j CHARACTER, k NATIONAL CHARACTER VARYING(3), l NVARCHAR(4), m BINARY,
  n BIT, o LONG, p LONG VARBINARY, q DATETIME(0), r TIME(6), s TEXT(100), t BLOB(70000), u YEAR,
  v ENUM('a', "it's", 'b,c', 'é'), w SET('x','y'), x VARCHAR(3) CHARACTER SET binary, y POINT,
  z CHAR(2) BINARY DEFAULT _utf8mb4'a', period MIDDLEINT SIGNED, `primary` SERIAL, end DATE
);

CREATE TABLE changed (a int, b int, c int, d int NOT NULL, PRIMARY KEY (c, d));
ALTER TABLE changed DROP PRIMARY KEY, ADD PRIMARY KEY (a, e), ADD e char(2) FIRST, ALGORITHM = COPY;
ALTER TABLE changed MODIFY a bigint AUTO_INCREMENT, CHANGE COLUMN b bb text NOT NULL AFTER d;
ALTER TABLE changed ADD (f int, g int), DROP c, ALTER f SET DEFAULT 1, ADD INDEX (f);
ALTER TABLE changed RENAME COLUMN e TO ee, RENAME TO renamed;
CREATE TABLE moved (a int KEY) PARTITION BY HASH (a) PARTITIONS 2;
RENAME TABLE moved TO `shop.2`.moved;
CREATE TABLE dropped (a int);
DROP TABLE IF EXISTS dropped, never;

CREATE TABLE keyless (a bigint unsigned, b int UNIQUE,
  FOREIGN KEY (a) REFERENCES orders_0 (id) ON DELETE SET NULL);
CREATE UNIQUE INDEX by_a ON keyless (a, b);
DROP INDEX b ON keyless;
CREATE TABLE one_unique (a int UNIQUE, b int);
DROP INDEX a ON one_unique;
ALTER TABLE one_unique ADD UNIQUE (b);
ALTER TABLE keyless ADD INDEX plain (a), DROP KEY by_a;
CREATE SEQUENCE own_ids;
CREATE SEQUENCE shared_ids;
CREATE TABLE seq_own (id bigint DEFAULT NEXT VALUE FOR own_ids PRIMARY KEY, a char(5) DEFAULT 'it''s');
CREATE TABLE seq_shared_1 (id bigint DEFAULT nextval(shared_ids) PRIMARY KEY);
CREATE TABLE seq_shared_2 LIKE seq_shared_1;
CREATE TEMPORARY TABLE scratch (a int);
CREATE OR REPLACE ALGORITHM = MERGE VIEW recent AS SELECT id FROM orders_0;

DELIMITER //
CREATE PROCEDURE rebuild()
BEGIN
  DROP TABLE orders_1; /* ; */
  CREATE TABLE from_procedure (a int);
END//
CREATE TRIGGER stamp BEFORE INSERT ON orders_1 FOR EACH ROW BEGIN SET NEW.note = ';'; END//
CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DISABLE DO DROP TABLE keyless//
DELIMITER ;

INSERT INTO orders_0 (note, raw) VALUES
  ('é', X'00FF275C0A3B'), ('\\', '\');\nCREATE TABLE from_row (a int);\n-- Dump completed\n');
