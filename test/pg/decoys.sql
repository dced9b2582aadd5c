-- Fills the schema :decoys with namesakes of what the install script :script mentions. A function
-- or operator among them fails when it is called, and a type or table has another shape.
CREATE TEMPORARY TABLE word AS
SELECT DISTINCT m[1]::name AS name FROM regexp_matches(:'script', '\w+|[-+*/<>=~!@#%^&|?]+', 'g') AS m;

CREATE TEMPORARY VIEW signature AS
SELECT p.oid, proname, oidvectortypes(proargtypes) AS arguments, prorettype::regtype AS result
FROM pg_proc AS p
WHERE pronamespace = 'pg_catalog'::regnamespace
  AND NOT EXISTS (SELECT FROM pg_type AS t
                  WHERE t.oid = ANY (proargtypes::oid[] || prorettype)
                    AND typtype = 'p' AND typname NOT IN ('anyarray', 'anyelement'));

SELECT format('CREATE FUNCTION %I.%I(%s) RETURNS %s LANGUAGE plpgsql AS %L', :'decoys', proname,
              arguments, result, 'BEGIN RAISE ''a decoy was called''; END')
FROM signature
WHERE proname IN (TABLE word)
   OR oid IN (SELECT oprcode FROM pg_operator
              WHERE oprleft::regtype::text ~ '^(text|name|oid|"char"|integer|bigint|jsonb|anyarray)$')
\gexec

SELECT format('CREATE OPERATOR %I.%s (LEFTARG = %s, RIGHTARG = %s, FUNCTION = %1$I.%5$I)',
              :'decoys', oprname, oprleft::regtype, oprright::regtype, proname)
FROM pg_operator JOIN signature ON signature.oid = oprcode
WHERE oprname IN (TABLE word)
  AND oprleft::regtype::text ~ '^(text|name|oid|"char"|integer|bigint|jsonb|anyarray)$'
\gexec

SELECT format('CREATE TYPE %I.%I AS (decoy point)', :'decoys', typname)
FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace AND typname IN (TABLE word)
\gexec

SELECT format('CREATE COLLATION %I."C" FROM "POSIX"', :'decoys')
\gexec
