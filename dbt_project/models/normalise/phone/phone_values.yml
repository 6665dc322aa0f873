models:
  - name: phone_values
    description: >
      One row per batch and distinct way that a source writes a phone number, after the reader has taken off a
      country's code. A blank or a placeholder has no row.
    data_tests:
      - unique_together:
          name: unique_phone_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: code
        description: The digits of the first number, without a leading zero or an extension. Null where the value is unreadable, which the run counts.

unit_tests:
  - name: phones_become_their_national_digits
    model: phone_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('06 12 34 56 78'), ('06/12/34/56/78'), ('612345678.0'), ('06.12.34.56.78 ou 01.99.00.12.34'),
            ('06 12 34 56 78 / 01 99 00 12 34'), ('030 / 2312 5000'), ('1 (617) 555-0142 (Ext. 12)'),
            ('617-555-0142 x12'), ('3,36123E+10'), ('1234'), ('ask Ana'), (''), (' '), ('NULL'), ('N/A'),
            ('00 00 00 00 00'), ('06 00 00 00 00'), ('999-999-9999'), ('0123456789')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,code
        06 12 34 56 78,612345678
        06/12/34/56/78,612345678
        612345678.0,612345678
        06.12.34.56.78 ou 01.99.00.12.34,612345678
        06 12 34 56 78 / 01 99 00 12 34,612345678
        030 / 2312 5000,3023125000
        1 (617) 555-0142 (Ext. 12),6175550142
        617-555-0142 x12,6175550142
        "3,36123E+10",
        1234,
        ask Ana,
