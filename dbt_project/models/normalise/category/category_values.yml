models:
  - name: category_values
    description: >
      One row per batch and distinct way that a source writes a category. A value that stands for a blank has no
      row.
    data_tests:
      - unique_together:
          name: unique_category_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: code
        description: Its letters, digits and signs.

unit_tests:
  - name: categories_keep_what_tells_them_apart
    model: category_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('Île-de-France'), ('a+'), ('A-'), ('<18'), ('>18'), ('X'), ('01'), ('1.0'), ('-1'), ('1,50'),
            ('150'), ('0'), (''), (' '), ('NULL'), ('N/A'), ('-')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,code
        Île-de-France,ILEDEFRANCE
        a+,A+
        A-,A-
        <18,<18
        >18,>18
        X,X
        01,1
        1.0,1
        -1,-1
        "1,50",1.5
        150,150
        0,0
