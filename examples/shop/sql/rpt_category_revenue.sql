CREATE TABLE IF NOT EXISTS rpt_category_revenue (day TEXT, category TEXT, units INTEGER, revenue REAL);

INSERT INTO rpt_category_revenue (day, category, units, revenue)
SELECT s.day, p.category, sum(s.quantity) AS units, sum(s.revenue) AS revenue
FROM fct_sales AS s
JOIN dim_products AS p ON p.sku = s.sku
WHERE s.day = '{{ ds }}'
GROUP BY s.day, p.category;
