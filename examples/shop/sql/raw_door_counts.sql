-- Stands in for the door counters, which report every hour, open or not. A day always gets the same rows.
CREATE TABLE IF NOT EXISTS raw_door_counts (day TEXT, store_id INTEGER, hour INTEGER, entries INTEGER);

INSERT INTO raw_door_counts
WITH RECURSIVE
  hours (hour) AS (SELECT 7 UNION ALL SELECT hour + 1 FROM hours WHERE hour < 19),
  doors (store_id, at_lunchtime) AS (VALUES (1, 24), (2, 27), (3, 9))
SELECT
  '{{ ds }}',
  store_id,
  hour,
  at_lunchtime * (8 - abs(hour - 13)) / 8 + (strftime('%j', '{{ ds }}') * hour + store_id) % 5
FROM doors
CROSS JOIN hours;
