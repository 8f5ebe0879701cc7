-- What the shell of commit 0f88036 ran to write version1.zip. The last statement was killed after its journal was in place.
CREATE DATABASE shop COMMENT 'what is sold' WITH DBPROPERTIES ('owner.team' = 'sales');
CREATE TABLE shop.sale (id BIGINT COMMENT 'the receipt', amount DECIMAL(9, 2) DEFAULT 1.50, day DATE, place STRING)
PARTITIONED BY (day, place) COMMENT 'one row a sale' TBLPROPERTIES ('kept' = 'for good');
INSERT INTO shop.sale VALUES (1, 10.25, DATE'2024-03-01', 'a/b'), (2, 20, DATE'2024-03-01', NULL), (3, NULL, DATE'2024-03-02', 'Zürich');
ALTER TABLE shop.sale ADD PARTITION (day = '2024-03-03', place = 'empty');
ANALYZE TABLE shop.sale COMPUTE STATISTICS FOR ALL COLUMNS;
CREATE TABLE every_type AS SELECT true AS b, 1Y AS y, 2S AS s, 3 AS i, 4L AS l, 0.5F AS f, 0.25D AS d,
  12345678901234567890.12 AS n, 'text' AS t, X'00FF' AS bytes, DATE'0001-01-01' AS day, TIMESTAMP'1500-06-01 12:00:00' AS at,
  TIMESTAMP_NTZ'2024-02-29 01:02:03.000004' AS wall, INTERVAL '1-2' YEAR TO MONTH AS months, INTERVAL '1 02' DAY TO HOUR AS hours,
  array(1, NULL) AS a, map('k', array(1.5D)) AS m, named_struct('x', 1, 'y', named_struct('z', 'deep')) AS r;
CREATE TABLE codes (code CHAR(2), tag VARCHAR(2));
INSERT INTO codes VALUES ('a', 'longer than declared');
CREATE TABLE grown (id INT) USING parquet OPTIONS (compression 'zstd');
INSERT INTO grown VALUES (1);
ALTER TABLE grown ADD COLUMNS (note STRING);
INSERT INTO grown VALUES (2, 'later');
CREATE TABLE lines (id INT, note STRING) USING csv OPTIONS (header true, sep ';', compression 'gzip', lineSep '\r\n');
INSERT INTO lines VALUES (1, 'a;b'), (NULL, NULL);
CREATE TABLE documents (id INT, tags ARRAY<STRING>) USING json OPTIONS (lineSep '\n');
INSERT INTO documents VALUES (1, array('x', 'y'));
CREATE TABLE nothing (id INT);
CREATE TABLE outside (id INT, k STRING) PARTITIONED BY (k) LOCATION '/srv/outside';
INSERT INTO outside VALUES (1, '007');
USE shop;
CREATE VIEW default.daily (day COMMENT 'of the sale', total) COMMENT 'sums' TBLPROPERTIES ('shown' = 'yes')
AS SELECT day, sum(amount) FROM sale GROUP BY day;
USE default;
CREATE TABLE cut_off (id INT, k INT) PARTITIONED BY (k);
INSERT INTO cut_off VALUES (1, 1), (2, 2);
INSERT OVERWRITE cut_off VALUES (3, 2), (4, 3);
