-- Twelve shards that each count their own ids, for shop.yaml.
SELECT format('CREATE TABLE orders_%s (
                 id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, total numeric(10, 2))', n),
       format('ALTER TABLE orders_%s REPLICA IDENTITY FULL', n),
       format('INSERT INTO orders_%s (total) SELECT generate_series(1, 100)', n)
FROM generate_series(1, 12) AS n \gexec
