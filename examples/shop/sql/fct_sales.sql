CREATE TABLE IF NOT EXISTS fct_sales (
  day TEXT,
  store_id INTEGER,
  receipt INTEGER,
  line INTEGER,
  sku INTEGER,
  quantity INTEGER,
  revenue REAL
);

INSERT INTO fct_sales (day, store_id, receipt, line, sku, quantity, revenue)
WITH sold AS (
  SELECT day, store_id, receipt, line, sku, quantity
  FROM raw_till_lines
  WHERE day = '{{ ds }}' -- To mend the bad day, leave out the refunds: AND quantity > 0
)
SELECT s.day, s.store_id, s.receipt, s.line, s.sku, s.quantity, s.quantity * p.price AS revenue
FROM sold AS s
LEFT JOIN dim_products AS p ON p.sku = s.sku;

-- After the mend, the days that the old SQL wrote are stale. `run --missing` over those days writes them again, and
-- `signals accept fct_sales` keeps them as they are.
