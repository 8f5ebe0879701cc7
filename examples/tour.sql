-- A tour of Flint over the sample files. Run it from the root of the repository:
--   go run ./cmd/sqlshell -f examples/tour.sql
CREATE TEMP VIEW sales AS SELECT * FROM 'examples/data/sales.parquet';
CREATE TEMP VIEW shops AS SELECT * FROM 'examples/data/shops.parquet';

-- Parquet, CSV and JSON in one query.
SELECT product, count(*) AS sold, sum(amount) AS revenue, count(r.sale_id) AS returned, round(avg(v.stars.product), 1) AS stars
FROM sales
LEFT JOIN 'examples/data/returns.csv' r ON r.sale_id = id
LEFT JOIN 'examples/data/reviews.jsonl' v ON v.sale_id = id
GROUP BY product ORDER BY revenue DESC LIMIT 5;

-- Each country's best city.
SELECT country, city, sum(amount) AS revenue
FROM sales JOIN shops USING (shop_id)
GROUP BY ALL QUALIFY rank() OVER (PARTITION BY country ORDER BY revenue DESC) = 1
ORDER BY revenue DESC LIMIT 5;

-- The files are tiny, so lower the threshold until both sides look too large to broadcast. The planner cannot tell how
-- few shops pass, and picks a sort-merge join. Once it has their true size, it changes its mind.
SET spark.sql.autoBroadcastJoinThreshold = 500;
EXPLAIN ANALYZE
SELECT product, sum(amount) AS revenue
FROM sales JOIN shops USING (shop_id)
WHERE day >= DATE '2025-03-01' AND name LIKE '%Corner 17%'
GROUP BY product;
