models:
  - name: postcode_values
    description: >
      One row per batch and distinct way that a source writes a postcode. A value that stands for a blank has no
      row.
    data_tests:
      - unique_together:
          name: unique_postcode_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: code
        description: Its letters and digits. Three or four digits are padded to five.

unit_tests:
  - name: postcodes_survive_spreadsheets_and_lose_what_is_optional
    model: postcode_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('02134'), ('2134.0'), ('MA 02134-1234'), ('021341234'), ('501'), ('09000'), ('f-75008'),
            ('75 008'), ('75008 Paris Cedex 08'), ('sw1a 1aa'), ('1012 AB'), ('100-0001'), (''), (' '),
            ('NULL'), ('N/A'), ('00000'), ('99999')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,code
        02134,02134
        2134.0,02134
        MA 02134-1234,02134
        021341234,02134
        501,00501
        09000,09000
        f-75008,75008
        75 008,75008
        75008 Paris Cedex 08,75008
        sw1a 1aa,SW1A1AA
        1012 AB,1012AB
        100-0001,1000001
