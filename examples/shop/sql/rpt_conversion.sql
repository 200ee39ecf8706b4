-- How many of each shop's visitors bought something.
CREATE TABLE IF NOT EXISTS rpt_conversion (day TEXT, town TEXT, visitors INTEGER, buyers INTEGER, conversion REAL);

INSERT INTO rpt_conversion (day, town, visitors, buyers, conversion)
WITH purchases AS (
  SELECT store_id, count(DISTINCT receipt) AS buyers
  FROM fct_sales
  WHERE day = '{{ ds }}'
  GROUP BY store_id
)
SELECT f.day, f.town, f.visitors, p.buyers, round(1.0 * p.buyers / f.visitors, 2) AS conversion
FROM fct_footfall AS f
LEFT JOIN purchases AS p ON p.store_id = f.store_id
WHERE f.day = '{{ ds }}';
