WITH stores (store_id, town, opens_at, closes_at) AS (
  VALUES
    (1, 'York', 9, 18),
    (2, 'Leeds', 8, 19),
    (3, 'Whitby', 10, 16)
)
SELECT store_id, town, opens_at, closes_at
FROM stores;
