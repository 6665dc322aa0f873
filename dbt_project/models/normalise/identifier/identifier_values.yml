models:
  - name: identifier_values
    description: >
      One row per batch and distinct way that a source writes an identifier. A blank or a placeholder has no row.
    data_tests:
      - unique_together:
          name: unique_identifier_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: code
        description: Its letters and digits, without leading zeros. Null where the value is unreadable, which the run counts.

unit_tests:
  - name: identifiers_lose_their_punctuation
    model: identifier_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('552 100 554'), ('0552100554.0'), ('fr-40.303'), ('v2.0'), ('12E45'), ('5.52101E+13'), (''), (' '),
            ('NULL'), ('N/A'), ('000-00-0000'), ('999-99-9999')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,code
        552 100 554,552100554
        0552100554.0,552100554
        fr-40.303,FR40303
        v2.0,V20
        12E45,12E45
        5.52101E+13,
