-- The catalogue. A bare SELECT is enough: its entry says "write": "replace".
WITH catalogue (sku, product, category, price) AS (
  VALUES
    (101, 'Assam breakfast, 250 g', 'black tea', 7.50),
    (102, 'Darjeeling first flush, 100 g', 'black tea', 12.00),
    (103, 'Earl Grey, 250 g', 'black tea', 8.25),
    (104, 'Sencha, 100 g', 'green tea', 9.50),
    (105, 'Jasmine pearls, 100 g', 'green tea', 14.00),
    (106, 'Matcha, 30 g', 'green tea', 18.50),
    (107, 'Peppermint, 80 g', 'herbal', 4.75),
    (108, 'Rooibos, 200 g', 'herbal', 6.00),
    (109, 'Steel infuser', 'teaware', 5.50),
    (110, 'Glass teapot, 800 ml', 'teaware', 24.00),
    (111, 'Stoneware mug', 'teaware', 11.00)
)
SELECT sku, product, category, price
FROM catalogue;
