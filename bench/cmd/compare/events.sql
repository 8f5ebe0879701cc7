-- An event log that is unlike TPC: nullable columns, doubles, long strings, skewed and nearly unique keys, zstd, and row
-- groups of a million rows. DuckDB runs this first statement; both engines run the queries.
COPY (
  WITH draws AS (
    SELECT i, hash(i, 1) % 1000000 / 1e6 AS a, hash(i, 2) % 1000000 / 1e6 AS b, hash(i, 3) % 1000000 / 1e6 AS c,
      (hash(i, 4) % 1000000007)::BIGINT AS h
    FROM range($ROWS) t(i))
  SELECT i AS event_id,
    TIMESTAMP '2025-01-01' + to_microseconds(i * (30 * 86400000000 // $ROWS) + h % 5000000) AS happened,
    CASE WHEN h % 20 > 0 THEN floor(pow(a, 4) * $ROWS / 5)::BIGINT END AS user_id,
    md5((i - h % 3 // 2)::VARCHAR) AS request,
    ['view', 'click', 'scroll', 'search', 'cart', 'buy', 'error'][1 + floor(b * b * 7)::INT] AS kind,
    CASE WHEN h % 11 > 0 THEN 'country-' || floor(pow(c, 3) * 180)::INT END AS country,
    'https://' || ['www', 'shop', 'news', 'm'][1 + h % 4] || '.site' || floor(b * c * 3000)::INT || '.example/'
      || ['catalog/items', 'account/settings', 'search/results', 'checkout/payment', 'help/articles'][1 + h // 7 % 5]
      || '/' || floor(a * c * 200000)::INT || CASE WHEN h % 3 = 0 THEN '?campaign=spring' || h % 97 ELSE '' END AS url,
    'Mozilla/5.0 (' || ['X11; Linux x86_64', 'Windows NT 10.0; Win64', 'Macintosh; Intel Mac OS X', 'Android 14; Mobile'][1 + h // 3 % 4]
      || ') Engine/537.36 (KHTML, like Gecko) Browser/' || 90 + h % 40 || '.0' AS agent,
    CASE WHEN h % 7 > 0 THEN -200 * ln(1 - c * 0.9999) END AS latency,
    CASE WHEN b > 0.8 THEN round(a * 500, 2) END AS amount,
    [200, 200, 200, 200, 200, 200, 301, 404, 500][1 + h // 11 % 9] AS status
  FROM draws
) TO '$DIR/events.parquet' (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 1000000);

-- query: totals
SELECT count(*), count(user_id), avg(latency), sum(amount), min(happened), max(happened) FROM events;
-- query: distinct-users
SELECT count(DISTINCT user_id) FROM events;
-- query: distinct-requests
SELECT count(DISTINCT request) FROM events;
-- query: distinct-by-group
SELECT country, count(DISTINCT user_id), count(*), avg(latency) FROM events GROUP BY country;
-- query: two-distincts
SELECT kind, count(DISTINCT user_id), count(DISTINCT country) FROM events GROUP BY kind;
-- query: by-agent
SELECT agent, status, count(*), max(latency) FROM events GROUP BY agent, status;
-- query: top-urls
SELECT url, count(*) AS n FROM events GROUP BY url ORDER BY n DESC, url LIMIT 20;
-- query: top-users
SELECT user_id, count(*) AS n, sum(amount) FROM events GROUP BY user_id ORDER BY n DESC, user_id LIMIT 20;
-- query: like
SELECT count(*), min(url) FROM events WHERE url LIKE '%checkout%spring1%' AND agent NOT LIKE '%Mobile%';
-- query: regexp
SELECT regexp_extract(url, '^https://[a-z]+[.]([^/]+)/', 1) AS site, count(*) AS n FROM events GROUP BY site ORDER BY n DESC, site LIMIT 20;
-- query: text
SELECT upper(substr(url, 9, 4)) AS host, avg(length(url)), count(*) FROM events WHERE status <> 200 GROUP BY host;
-- query: slowest
SELECT * FROM events ORDER BY latency DESC, event_id LIMIT 10;
-- query: one-request
SELECT * FROM events WHERE request = 'c4ca4238a0b923820dcc509a6f75849b';
-- query: hours
SELECT date_trunc('hour', happened) AS slot, kind, count(*), avg(latency) FROM events GROUP BY slot, kind;
-- query: one-day
SELECT kind, count(*), sum(amount) FROM events WHERE happened >= '2025-01-10' AND happened < '2025-01-11' GROUP BY kind;
-- query: medians
SELECT country, median(latency), stddev(latency) FROM events GROUP BY country;
-- query: sessions
SELECT count(*) FROM (
  SELECT happened, lag(happened) OVER (PARTITION BY user_id ORDER BY happened, event_id) AS previous FROM events)
WHERE previous IS NULL OR happened > previous + INTERVAL 30 MINUTE;
-- query: running-total
SELECT max(total) FROM (SELECT sum(amount) OVER (PARTITION BY country ORDER BY event_id) AS total FROM events);
-- query: top-per-group
SELECT * FROM (SELECT country, event_id, row_number() OVER (PARTITION BY country ORDER BY latency DESC, event_id) AS place FROM events)
WHERE place <= 3;
-- query: funnel
SELECT e.kind, count(*) FROM events e JOIN (SELECT DISTINCT user_id FROM events WHERE kind = 'buy') b ON e.user_id = b.user_id GROUP BY e.kind;
-- query: full-sort
SELECT sum(CAST(n AS BIGINT) * status) FROM (SELECT status, row_number() OVER (ORDER BY latency, request, event_id) AS n FROM events);
