models:
  - name: email_values
    description: >
      One row per batch and distinct way that a source writes an email address. A blank or a placeholder has no row.
    data_tests:
      - unique_together:
          name: unique_email_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: code
        description: The first address, in lower case and without its label. Null where the value is unreadable, which the run counts.

unit_tests:
  - name: emails_become_one_mailbox
    model: email_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('Sean+1@Example.org'), ('mailto:sean@example.org.'), ('O''Neill, Seán <sean@example.org>'),
            ('sean@example.org; ana@example.org'), ('SEÁN @example.org'), ('sean,oneill@example.org'),
            ('+33612@example.org'), ('sean.example.org'), ('refused'), (''), (' '), ('NULL'), ('N/A'),
            ('no-email@example.org')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,code
        Sean+1@Example.org,sean@example.org
        mailto:sean@example.org.,sean@example.org
        "O'Neill, Seán <sean@example.org>",sean@example.org
        sean@example.org; ana@example.org,sean@example.org
        SEÁN @example.org,sean@example.org
        "sean,oneill@example.org","sean,oneill@example.org"
        +33612@example.org,+33612@example.org
        sean.example.org,sean.example.org
        refused,
