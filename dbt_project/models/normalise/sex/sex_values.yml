models:
  - name: sex_values
    description: >
      One row per batch and distinct way that either source writes a sex. A value that stands for unknown has no row.
    data_tests:
      - unique_together:
          name: unique_sex_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: given_value
        description: The value as the file has it, after the column's `map`.
      - name: sex
        description: M or F. Null where the value is unreadable, which the run counts.
        data_tests:
          - accepted_values:
              arguments:
                values: [M, F]
      - name: is_from_nir
        description: Whether a social security number supplied it, which the load writes as `NIR 1` or `NIR 2`.

unit_tests:
  - name: sex_is_read_from_codes_words_and_titles
    model: sex_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('1'), ('2'), ('02'), ('1.0'), ('h'), ('Féminin'), ('M.'), ('Melle'), ('männlich'), ('w'),
            ('autre'), ('10'), (''), ('0'), ('?'), ('N/A')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,sex
        1,M
        2,F
        02,F
        1.0,M
        h,M
        Féminin,F
        M.,M
        Melle,F
        männlich,M
        w,F
        autre,
        10,
