CREATE TABLE IF NOT EXISTS fct_footfall (day TEXT, store_id INTEGER, town TEXT, visitors INTEGER);

-- Outside opening hours, the counters see only staff and deliveries.
INSERT INTO fct_footfall (day, store_id, town, visitors)
SELECT c.day, s.store_id, s.town, sum(c.entries) AS visitors
FROM raw_door_counts AS c
JOIN dim_stores AS s ON s.store_id = c.store_id
WHERE c.day = '{{ ds }}' AND c.hour >= s.opens_at AND c.hour < s.closes_at
GROUP BY c.day, s.store_id, s.town;
