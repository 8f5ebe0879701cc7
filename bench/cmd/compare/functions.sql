-- The arguments with which functions are timed. Each engine has them in its own storage.
COPY (
  WITH draws AS (SELECT i, (hash(i) % 1000000007)::BIGINT AS h FROM range($ROWS) t(i))
  SELECT (h % 100)::INT AS g, (1 + h % 12)::INT AS small, (1 + h % 99991)::INT AS i, 1 + h * 977 AS l,
    (1 + h % 999983) / 1e6 AS x, 1 + h % 99989 / 7e0 AS y, h % 3 = 0 AS b,
    ['Alpha', ' bravo', 'CHARLIE', 'delta ', 'Echo'][1 + h % 5] || ' item-' || h % 100003 || ' of ' || i AS s,
    'k' || h % 1009 AS w, DATE '1990-01-01' + (h % 15000)::INT AS d, TIMESTAMP '1990-01-01' + to_microseconds(h * 1000003) AS t,
    [(h // n % 50)::INT FOR n IN range(1, 2 + h % 6)] AS a, MAP {'a': h % 7, 'b' || h % 3: h % 11} AS m,
    encode(s) AS bytes, hex(w) AS hex, to_json(a)::VARCHAR AS j, [a, [small]] AS nested, map_entries(m) AS entries
  FROM draws
) TO '$DIR/arguments.parquet';
