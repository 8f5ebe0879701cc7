-- Everyday wrangling, over files from several writers. DuckDB runs this first part, and everyday.py then writes the
-- files in $DIR/pyarrow and $DIR/polars again, with the defaults of those. A query is in both dialects unless DuckDB's
-- follows it. One that writes is checked by reading its file back. Queries are only ever added.
CREATE MACRO draw(i, salt) AS hash(i, salt) % 1000000 / 1e6;
CREATE MACRO pick(choices, i, salt) AS choices[1 + (hash(i, salt) % len(choices))::INT];
CREATE MACRO below(n, i, salt) AS (hash(i, salt) % n::UBIGINT)::BIGINT;
CREATE MACRO word(i, salt) AS pick(['alpha', 'bravo', 'charlie', 'delta', 'echo', 'foxtrot', 'golf', 'hotel', 'india',
  'juliett', 'kilo', 'lima', 'mike', 'november', 'oscar', 'papa', 'quebec', 'romeo', 'sierra', 'tango'], i, salt);

CREATE TABLE visits AS
SELECT i AS visit_id,
  TIMESTAMP '2025-01-01' + to_microseconds(i * (90 * 86400000000 // (3 * $ROWS))) AS happened,
  CASE WHEN below(20, i, 1) > 0 THEN floor(pow(draw(i, 2), 3) * $ROWS / 2)::BIGINT END AS user_id,
  md5((i - below(2, i, 3))::VARCHAR) || '-' || word(i // 2, 4) AS request,
  pick(['view', 'view', 'view', 'click', 'click', 'search', 'cart', 'buy'], i, 5) AS kind,
  CASE WHEN below(11, i, 6) > 0 THEN 'country-' || floor(pow(draw(i, 7), 3) * 180)::INT END AS country,
  'https://shop.example/' || word(below(100000, i, 8), 9) || '/' || word(below(100000, i, 8), 10) || '/item-'
    || below(100000, i, 8) AS page,
  CASE WHEN below(7, i, 11) > 0 THEN -200 * ln(1 - draw(i, 12) * 0.9999) END AS latency,
  pick([200, 200, 200, 200, 200, 301, 404, 500], i, 13) AS status,
  below(50000, i, 14)::INT AS size
FROM range(3 * $ROWS) t(i);
COPY visits TO '$DIR/pyarrow/visits.parquet';

CREATE TABLE orders AS
SELECT i AS order_id, below($ROWS // 5, i, 1) AS customer_id, below(2000, i, 2)::INT AS product_id,
  DATE '2022-01-01' + below(1200, i, 3)::INT AS ordered, (1 + below(20, i, 4))::INT AS quantity,
  (1 + draw(i, 5) * 999)::DECIMAL(12, 2) AS price, (1 + draw(i, 6) * 40)::DECIMAL(12, 2) AS shipping,
  round(draw(i, 7) * 0.3, 2) AS discount, pick(['new', 'paid', 'paid', 'sent', 'sent', 'returned'], i, 8) AS state,
  word(i, 9) || ' ' || word(i, 10) || ' ' || below(1000, i, 11) || ' ' || word(i, 12) AS note
FROM range(2 * $ROWS) t(i);
COPY orders TO '$DIR/polars/orders.parquet';

COPY (
  SELECT i AS customer_id, 'city-' || below(500, i, 1) AS city, pick(['retail', 'trade', 'public'], i, 2) AS segment,
    word(i, 3) || ' ' || word(i, 4) || ' ' || i AS name, DATE '2015-01-01' + below(2500, i, 5)::INT AS joined
  FROM range($ROWS // 5) t(i)
) TO '$DIR/customers.parquet';
COPY (
  SELECT i::INT AS product_id, word(i, 1) AS category, (1 + draw(i, 2) * 300)::DECIMAL(12, 2) AS cost FROM range(2000) t(i)
) TO '$DIR/products.parquet';

COPY (SELECT (hash(i) >> 1)::BIGINT AS k, below(1000, i, 1) AS v FROM range(6 * $ROWS) t(i)) TO '$DIR/pyarrow/lefts.parquet';
COPY (
  SELECT (hash((i * 7 + 3) % (6 * $ROWS) + $ROWS) >> 1)::BIGINT AS k, word(i, 1) || '-' || i AS label FROM range(6 * $ROWS) t(i)
) TO '$DIR/pyarrow/rights.parquet';

COPY (
  SELECT i AS id,
    pick(['', ' ', '  '], i, 1) || pick([word(i, 2), upper(word(i, 2))], i, 3) || ' ' || word(i, 4) || '-' || below(9999, i, 5)
      || pick(['', ' '], i, 6) AS name,
    word(i, 7) || '.' || word(i, 8) || i || '@' || pick(['Example.com', 'mail.example', 'Post.example.org'], i, 9) AS email,
    '(' || 200 + below(700, i, 10) || ') ' || 100 + below(899, i, 11) || '-' || 1000 + below(8999, i, 12) AS phone,
    word(i, 13) || ',' || word(i, 14) || ',' || below(5000, i, 15) || ',' || word(i, 16) AS path,
    strftime(TIMESTAMP '2020-01-01' + to_seconds(below(150000000, i, 17)), '%d/%m/%Y %H:%M:%S') AS local_time,
    (TIMESTAMP '2020-01-01' + to_seconds(below(150000000, i, 18)))::VARCHAR AS iso_time,
    (draw(i, 19) * 100000)::DECIMAL(12, 2)::VARCHAR AS amount, below(1000000000, i, 20)::VARCHAR AS code,
    json_object('id', i, 'user', json_object('name', word(i, 21) || i, 'age', 18 + below(60, i, 22)), 'kind', word(i, 23),
      'tags', [word(i, 24), word(i, 25)], 'score', round(draw(i, 26) * 100, 2), 'ok', below(2, i, 27) = 0)::VARCHAR AS payload
  FROM range($ROWS) t(i)
) TO '$DIR/pyarrow/raw.parquet';

CREATE TABLE carts AS
SELECT i AS id,
  {'name': word(i, 1) || i, 'age': (18 + below(60, i, 2))::INT,
    'address': {'city': 'city-' || below(500, i, 3), 'zip': below(99999, i, 4)::INT, 'street': word(i, 5) || ' ' || below(200, i, 6)}} AS buyer,
  [word(i * 8 + n, 7) FOR n IN range(below(6, i, 8))] AS tags,
  [below(1000, i * 8 + n, 9)::INT FOR n IN range(1 + below(7, i, 10))] AS scores,
  [{'sku': below(2000, i * 8 + n, 11)::INT, 'units': (1 + below(5, i * 8 + n, 12))::INT, 'each': round(draw(i * 8 + n, 13) * 90, 2)}
    FOR n IN range(1 + below(4, i, 14))] AS items,
  MAP {'source': word(i, 15), 'device': pick(['phone', 'desk', 'tablet'], i, 16)} AS labels
FROM range($ROWS) t(i);
COPY carts TO '$DIR/pyarrow/carts.parquet';

COPY (FROM orders LIMIT $ROWS) TO '$DIR/orders.csv';
COPY (FROM orders LIMIT $ROWS) TO '$DIR/orders.csv.gz';
COPY (SELECT * REPLACE (note || ', said "' || state || '"' AS note) FROM orders LIMIT $ROWS) TO '$DIR/quoted.csv' (FORCE_QUOTE *);
COPY (FROM visits LIMIT $ROWS // 2) TO '$DIR/visits.jsonl';
COPY (SELECT * EXCLUDE (labels) FROM carts LIMIT $ROWS // 4) TO '$DIR/carts.jsonl';

-- query: count
SELECT count(*), count(user_id), min(happened), max(happened) FROM visits;
-- query: totals
SELECT sum(size), avg(latency), min(latency), max(latency), stddev(latency) FROM visits;
-- query: by-kind
SELECT kind, count(*), avg(latency), sum(size) FROM visits GROUP BY kind;
-- query: by-two
SELECT country, status, count(*), max(latency) FROM visits GROUP BY country, status;
-- query: by-user
SELECT user_id, count(*) AS n, sum(size) FROM visits GROUP BY user_id ORDER BY n DESC, user_id LIMIT 20;
-- query: by-page
SELECT page, count(*) AS n, sum(size) FROM visits GROUP BY page ORDER BY n DESC, page LIMIT 20;
-- query: by-request
SELECT request, count(*) AS n, max(size) FROM visits GROUP BY request ORDER BY n DESC, request LIMIT 20;
-- query: by-unique-pair
SELECT count(*), max(n) FROM (SELECT customer_id, ordered, count(*) AS n FROM orders GROUP BY customer_id, ordered);
-- query: distinct-users
SELECT kind, count(DISTINCT user_id) FROM visits GROUP BY kind;
-- query: distinct-pages
SELECT count(DISTINCT page) FROM visits;
-- query: distinct-rows
SELECT count(*) FROM (SELECT DISTINCT user_id, kind, country FROM visits);
-- query: conditional-sums
SELECT country, sum(CASE WHEN status = 200 THEN size ELSE 0 END), count(*) FILTER (WHERE kind = 'buy'),
  avg(CASE WHEN status >= 400 THEN latency END) FROM visits GROUP BY country;
-- query: rollup
SELECT state, product_id % 10 AS shelf, sum(quantity), count(*) FROM orders GROUP BY ROLLUP (state, shelf);
-- query: having
SELECT count(*) FROM (SELECT customer_id FROM orders GROUP BY customer_id HAVING sum(price * quantity) > 80000);
-- query: latest-by
SELECT sum(last_quantity) FROM (SELECT max_by(quantity, order_id) AS last_quantity FROM orders GROUP BY customer_id);
-- query: median
SELECT median(latency) FROM visits;
-- query: medians
SELECT country, median(latency) FROM visits GROUP BY country;
-- query: percentiles
SELECT kind, percentile(size, 0.95) FROM visits GROUP BY kind;
-- duckdb:
SELECT kind, quantile_cont(size, 0.95) FROM visits GROUP BY kind;
-- query: correlation
SELECT kind, corr(size, latency), var_samp(size) FROM visits GROUP BY kind;
-- query: histogram
SELECT floor(latency / 50) AS bucket, count(*) FROM visits GROUP BY bucket;
-- query: collect
SELECT sum(size(products)) FROM (SELECT collect_list(product_id) AS products FROM orders GROUP BY customer_id);
-- duckdb:
SELECT sum(len(products)) FROM (SELECT list(product_id) AS products FROM orders GROUP BY customer_id);
-- query: joined-text
SELECT sum(length(states)) FROM (SELECT string_agg(state, ',') AS states FROM orders GROUP BY customer_id);
-- query: revenue
SELECT state, sum(price * quantity), sum(price * quantity * (1 - discount)), avg(shipping) FROM orders GROUP BY state;
-- query: quotients
SELECT state, round(avg(shipping / price), 3), round(max(price / quantity), 2) FROM orders GROUP BY state;
-- query: top
SELECT * FROM visits ORDER BY latency DESC, visit_id LIMIT 10;
-- query: lookup
SELECT * FROM visits WHERE visit_id = 1234567;
-- query: in-list
SELECT count(*), sum(price) FROM orders WHERE product_id IN (3, 17, 256, 900, 1500, 1999) AND state <> 'returned';

-- query: join-small
SELECT category, sum(price - cost), count(*) FROM orders JOIN products USING (product_id) GROUP BY category;
-- query: join-medium
SELECT city, segment, sum(price) FROM orders JOIN customers USING (customer_id) GROUP BY city, segment;
-- query: join-star
SELECT category, segment, sum(quantity) FROM orders JOIN customers USING (customer_id) JOIN products USING (product_id)
WHERE ordered >= DATE '2024-01-01' AND joined < DATE '2018-01-01' GROUP BY category, segment;
-- query: join-large
SELECT count(*), sum(v), max(label) FROM lefts JOIN rights USING (k);
-- query: join-left
SELECT count(*), count(name), max(name) FROM visits LEFT JOIN customers ON user_id = customer_id;
-- query: join-on-text
SELECT count(*), sum(n) FROM visits JOIN (SELECT page, count(*) AS n FROM visits WHERE kind = 'buy' GROUP BY page) USING (page);
-- query: join-full
SELECT count(*), count(a.customer_id), count(b.user_id)
FROM (SELECT DISTINCT customer_id FROM orders) a FULL JOIN (SELECT DISTINCT user_id FROM visits) b ON customer_id = user_id;
-- query: anti-join
SELECT count(*) FROM customers WHERE NOT EXISTS (SELECT 1 FROM visits WHERE user_id = customer_id AND kind = 'buy');
-- query: above-average
SELECT count(*) FROM orders o WHERE price > (SELECT avg(price) FROM orders WHERE product_id = o.product_id);
-- query: join-bands
SELECT low, count(*) FROM orders JOIN (SELECT product_id * 50 AS low FROM products WHERE product_id < 20) ON price >= low AND price < low + 50 GROUP BY low;
-- query: except
SELECT count(*) FROM (SELECT user_id FROM visits EXCEPT SELECT customer_id FROM orders);

-- query: three-days
SELECT CAST(happened AS DATE) AS d, hour(happened) AS h, count(*), avg(latency) FROM visits
WHERE happened >= '2025-02-10' AND happened < '2025-02-13' GROUP BY d, h;
-- query: by-hour
SELECT date_trunc('hour', happened) AS slot, count(*) FROM visits GROUP BY slot;
-- query: by-month
SELECT year(ordered) AS y, month(ordered) AS m, sum(price) FROM orders GROUP BY y, m;
-- query: by-week
SELECT weekofyear(happened) AS w, dayofmonth(happened) AS d, count(*) FROM visits GROUP BY w, d;
-- query: date-sums
SELECT max(last_day(ordered)), sum(datediff(ordered, DATE '2020-01-01')), max(date_add(ordered, quantity)) FROM orders;
-- duckdb:
SELECT max(last_day(ordered)), sum(ordered - DATE '2020-01-01'), max(ordered + quantity) FROM orders;
-- query: parse-times
SELECT min(t), max(t) FROM (SELECT to_timestamp(local_time, 'dd/MM/yyyy HH:mm:ss') AS t FROM raw);
-- duckdb:
SELECT min(t), max(t) FROM (SELECT strptime(local_time, '%d/%m/%Y %H:%M:%S') AS t FROM raw);
-- query: format-times
SELECT max(date_format(happened, 'dd.MM.yyyy HH:mm:ss')) FROM visits;
-- duckdb:
SELECT max(strftime(happened, '%d.%m.%Y %H:%M:%S')) FROM visits;
-- query: format-months
SELECT date_format(happened, 'yyyy-MM') AS m, count(*) FROM visits GROUP BY m;
-- duckdb:
SELECT strftime(happened, '%Y-%m') AS m, count(*) FROM visits GROUP BY m;

-- query: latest-rows
SELECT count(*), sum(price) FROM (
  SELECT price, row_number() OVER (PARTITION BY customer_id ORDER BY ordered DESC, order_id) AS n FROM orders) WHERE n = 1;
-- query: ranks
SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY product_id ORDER BY price) AS r FROM orders);
-- query: running-total
SELECT max(total), sum(total) FROM (SELECT sum(quantity) OVER (PARTITION BY customer_id ORDER BY order_id) AS total FROM orders);
-- query: gaps
SELECT count(*) FROM (SELECT happened, lag(happened) OVER (PARTITION BY user_id ORDER BY happened) AS earlier FROM visits)
WHERE happened > earlier + INTERVAL 30 MINUTE;
-- query: moving-average
SELECT max(mean), avg(mean) FROM (SELECT avg(size) OVER (ORDER BY visit_id ROWS BETWEEN 99 PRECEDING AND CURRENT ROW) AS mean FROM visits);
-- query: moving-maximum
SELECT sum(peak) FROM (
  SELECT max(quantity) OVER (PARTITION BY product_id ORDER BY order_id ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS peak FROM orders);
-- query: share-of-group
SELECT count(*) FROM (SELECT price, sum(price) OVER (PARTITION BY customer_id) AS total FROM orders) WHERE price * 4 > total;
-- query: deciles
SELECT decile, min(price), count(*) FROM (SELECT price, ntile(10) OVER (ORDER BY price) AS decile FROM orders) GROUP BY decile;

-- query: clean
SELECT max(c), sum(length(c)) FROM (SELECT replace(lower(trim(name)), '-', ' ') AS c FROM raw);
-- query: domains
SELECT lower(split_part(email, '@', 2)) AS domain, count(*) FROM raw GROUP BY domain;
-- query: split
SELECT split(path, ',')[1] AS part, count(*) FROM raw GROUP BY part;
-- duckdb:
SELECT string_split(path, ',')[2] AS part, count(*) FROM raw GROUP BY part;
-- query: digits
SELECT max(regexp_replace(phone, '[^0-9]', '')) FROM raw;
-- duckdb:
SELECT max(regexp_replace(phone, '[^0-9]', '', 'g')) FROM raw;
-- query: extract
SELECT regexp_extract(email, '^([a-z]+)[.]', 1) AS given, count(*) FROM raw GROUP BY given;
-- query: matches
SELECT count(*) FROM raw WHERE email RLIKE '^[a-z.]+[0-9]*7@.*[.]org$';
-- duckdb:
SELECT count(*) FROM raw WHERE regexp_matches(email, '^[a-z.]+[0-9]*7@.*[.]org$');
-- query: like
SELECT count(*) FROM orders WHERE note LIKE '%echo%7%lima%';
-- query: ilike
SELECT count(*) FROM raw WHERE name ILIKE '%Delta%';
-- query: concat
SELECT max(concat_ws('|', upper(substr(name, 2, 5)), lpad(code, 12, '0'), right(phone, 4))) FROM raw;
-- query: hashes
SELECT max(md5(email)) FROM raw;
-- query: text-to-numbers
SELECT sum(CAST(code AS BIGINT)), sum(CAST(amount AS DECIMAL(12, 2))), max(CAST(amount AS DOUBLE)) FROM raw;
-- query: text-to-times
SELECT max(CAST(iso_time AS TIMESTAMP)), min(CAST(substr(iso_time, 1, 10) AS DATE)) FROM raw;
-- query: to-text
SELECT max(CAST(order_id AS STRING)), max(CAST(price AS STRING)), max(CAST(ordered AS STRING)) FROM orders;
-- query: words
SELECT w, count(*) AS n FROM (SELECT explode(split(note, ' ')) AS w FROM orders) GROUP BY w ORDER BY n DESC, w LIMIT 20;
-- duckdb:
SELECT w, count(*) AS n FROM (SELECT unnest(string_split(note, ' ')) AS w FROM orders) GROUP BY w ORDER BY n DESC, w LIMIT 20;

-- query: json-path
SELECT get_json_object(payload, '$.kind') AS kind, count(*) FROM raw GROUP BY kind;
-- duckdb:
SELECT payload ->> '$.kind' AS kind, count(*) FROM raw GROUP BY kind;
-- query: json-paths
SELECT get_json_object(payload, '$.tags[0]') AS tag, avg(CAST(get_json_object(payload, '$.user.age') AS INT)),
  max(CAST(get_json_object(payload, '$.score') AS DOUBLE)) FROM raw GROUP BY tag;
-- duckdb:
SELECT payload ->> '$.tags[0]' AS tag, avg(CAST(payload ->> '$.user.age' AS INT)), max(CAST(payload ->> '$.score' AS DOUBLE))
FROM raw GROUP BY tag;
-- query: from-json
SELECT j.kind, avg(j.score), max(j.user.age)
FROM (SELECT from_json(payload, 'kind STRING, score DOUBLE, user STRUCT<name: STRING, age: INT>') AS j FROM raw) GROUP BY j.kind;
-- duckdb:
SELECT j.kind, avg(j.score), max(j.user.age)
FROM (SELECT from_json(payload, '{"kind": "VARCHAR", "score": "DOUBLE", "user": {"name": "VARCHAR", "age": "INT"}}') AS j FROM raw) GROUP BY j.kind;
-- query: to-json
SELECT sum(length(to_json(named_struct('id', order_id, 'state', state, 'note', note)))) FROM orders;
-- duckdb:
SELECT sum(length(to_json({'id': order_id, 'state': state, 'note': note}))) FROM orders;

-- query: struct-fields
SELECT buyer.address.city, avg(buyer.age), count(*) FROM carts GROUP BY buyer.address.city;
-- query: struct-filter
SELECT count(*), max(buyer.name) FROM carts WHERE buyer.address.zip < 5000 AND buyer.age > 60;
-- query: array-contains
SELECT count(*) FROM carts WHERE array_contains(tags, 'kilo');
-- query: array-sizes
SELECT size(scores) AS n, sum(scores[0]), sum(array_max(scores)) FROM carts GROUP BY n;
-- duckdb:
SELECT len(scores) AS n, sum(scores[1]), sum(list_max(scores)) FROM carts GROUP BY n;
-- query: lambdas
SELECT sum(size(filter(transform(scores, x -> x * 2), x -> x > 900))) FROM carts;
-- duckdb:
SELECT sum(len(list_filter(list_transform(scores, lambda x: x * 2), lambda x: x > 900))) FROM carts;
-- query: fold
SELECT sum(aggregate(items, 0D, (total, item) -> total + item.units * item.each)) FROM carts;
-- duckdb:
SELECT sum(list_sum(list_transform(items, lambda item: item.units * item.each))) FROM carts;
-- query: explode
SELECT tag, count(*) FROM (SELECT explode(tags) AS tag FROM carts) GROUP BY tag;
-- duckdb:
SELECT tag, count(*) FROM (SELECT unnest(tags) AS tag FROM carts) GROUP BY tag;
-- query: explode-structs
SELECT item.sku, sum(item.units) FROM (SELECT explode(items) AS item FROM carts) GROUP BY item.sku;
-- duckdb:
SELECT item.sku, sum(item.units) FROM (SELECT unnest(items) AS item FROM carts) GROUP BY item.sku;
-- query: map-values
SELECT labels['device'] AS device, count(*) FROM carts GROUP BY device;
-- query: sorted-arrays
SELECT max(array_join(array_sort(array_distinct(tags)), '+')) FROM carts;
-- duckdb:
SELECT max(array_to_string(list_sort(list_distinct(tags)), '+')) FROM carts;

-- query: csv-count
SELECT count(*) FROM '$DIR/orders.csv';
-- query: csv
SELECT state, sum(quantity), avg(price), max(ordered), max(note) FROM '$DIR/orders.csv' GROUP BY state;
-- query: csv-quoted
SELECT state, sum(quantity), avg(price), max(ordered), max(note) FROM '$DIR/quoted.csv' GROUP BY state;
-- query: csv-gzip
SELECT state, sum(quantity), avg(price), max(ordered), max(note) FROM '$DIR/orders.csv.gz' GROUP BY state;
-- query: jsonl
SELECT kind, count(user_id), avg(latency), max(page) FROM '$DIR/visits.jsonl' GROUP BY kind;
-- query: jsonl-nested
SELECT buyer.address.city, sum(size(items)) FROM '$DIR/carts.jsonl' GROUP BY buyer.address.city;
-- duckdb:
SELECT buyer.address.city, sum(len(items)) FROM '$DIR/carts.jsonl' GROUP BY buyer.address.city;

-- query: write-parquet
COPY (SELECT * FROM orders) TO '$DIR/written/orders.parquet';
-- check:
SELECT count(*), sum(price), max(note) FROM '$DIR/written/orders.parquet';
-- query: write-sorted
COPY (SELECT * FROM orders ORDER BY customer_id, order_id) TO '$DIR/written/sorted.parquet';
-- check:
SELECT sum(order_id) FROM (SELECT order_id FROM '$DIR/written/sorted.parquet' LIMIT 1000);
-- query: write-nested
COPY (SELECT id, buyer, scores FROM carts) TO '$DIR/written/carts.parquet';
-- check:
SELECT count(*), sum(buyer.address.zip) FROM '$DIR/written/carts.parquet';
-- query: write-csv
COPY (SELECT * FROM orders WHERE state <> 'sent') TO '$DIR/written/orders.csv';
-- check:
SELECT count(*), sum(quantity), max(note) FROM '$DIR/written/orders.csv';
-- query: write-jsonl
COPY (SELECT * FROM orders WHERE state = 'sent') TO '$DIR/written/orders.jsonl';
-- check:
SELECT count(*), sum(quantity), max(note) FROM '$DIR/written/orders.jsonl';
