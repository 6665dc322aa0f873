name: products
link: [shop, market]
cardinality: one_to_one
fields:
  name: text
  description: text
  brand: organisation
  price: number
sources:
  shop:
    files: shop.csv
    id: sku
  market:
    files: market.csv
    id: Listing
    columns:
      name: Title
      description: Details
      brand: Manufacturer
