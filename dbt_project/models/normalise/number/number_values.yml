models:
  - name: number_values
    description: >
      One row per batch and distinct way that a source writes a number. A value that stands for a blank has no row.
    data_tests:
      - unique_together:
          name: unique_number_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: number
        description: The first number in the text. Null where the value is unreadable, which the run counts.

unit_tests:
  - name: numbers_are_read_in_each_countrys_spelling
    model: number_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('1 028,53 €'), ('$1,028.53'), ('1.028,53'), ('CHF 1''028.53'), ('1,028'), ('1.028'), ('0,125'),
            ('1028,530'), ('1.234.567'), ('12,34,567'), ('12,- €'), ('Rs.500'), ('.5'), ('1e3'), ('2,5E-2'),
            ('-$5'), ('EUR −5'), ('(1,200.50)'), ('A-5'), ('10-20 kg'), ('0'), ('1e999'), ('1e-999'),
            ('1234567890123456789012345678901'), ('12.03.2020'), ('on request'), (''), (' '), ('NULL'), ('N/A'),
            ('-')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,number
        "1 028,53 €",1028.53
        "$1,028.53",1028.53
        "1.028,53",1028.53
        CHF 1'028.53,1028.53
        "1,028",1028
        1.028,1.028
        "0,125",0.125
        "1028,530",1028.53
        1.234.567,1234567
        "12,34,567",1234567
        "12,- €",12
        Rs.500,500
        .5,0.5
        1e3,1000
        "2,5E-2",0.025
        -$5,-5
        EUR −5,-5
        "(1,200.50)",-1200.5
        A-5,5
        10-20 kg,10
        0,0
        1e999,
        1e-999,
        1234567890123456789012345678901,
        12.03.2020,
        on request,
