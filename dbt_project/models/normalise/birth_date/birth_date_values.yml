models:
  - name: birth_date_values
    description: >
      One row per batch and distinct birth date that either source gives. A partial date keeps the parts that it has.
      An unreadable or impossible one has a row of nulls, which the run counts. A placeholder, such as
      1900-01-01, has no row.
    data_tests:
      - unique_together:
          name: unique_birth_date_values
          arguments:
            columns: [batch, given_value, given_year, given_month, given_day, given_order]
    columns:
      - name: year
        description: From 1800 to 2099. Null where it has two digits, since no century is guessed.
      - name: value_id
        description: Stands for the row in keys and pairs.
      - name: is_from_nir
        description: Whether a social security number supplied it, which the load marks with the order `dmy nir`.
      - name: day_number
        description: Days since 1800-01-01, for a whole date.
      - name: date_key
        description: YYMMDD. Like `year_key`, it has no century, so that a two-digit year meets the whole one.
      - name: known_key
        description: Not null where any part was read.
      - name: day_month_key
        description: DDMM, which equals the `month_day_key` of a date with its day and month swapped.

unit_tests:
  - name: dates_keep_the_parts_that_are_known
    model: birth_date_values
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('birth_date_pieces')
        format: csv
        rows: |
          given_value,year_text,month_text,day_text
          whole,1935,03,04
          June,1935,JUIN,4
          July,1935,JUIL,4
          English,1935,AUGUST,4
          leap day,2000,02,29
          year only,1935,00,00
          crossed out,1935,03,XX
          no year,0000,03,04
          no century,35,03,04
    expect:
      format: csv
      rows: |
        given_value,year,month,day,year_key,date_key
        whole,1935,3,4,35,350304
        June,1935,6,4,35,350604
        July,1935,7,4,35,350704
        English,1935,8,4,35,350804
        leap day,2000,2,29,0,229
        year only,1935,,,35,
        crossed out,1935,3,,35,
        no year,,3,4,,
        no century,,3,4,35,350304

  - name: bad_dates_are_unreadable_and_placeholders_are_blank
    model: birth_date_values
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('birth_date_pieces')
        format: csv
        rows: |
          given_value,year_text,month_text,day_text
          31/02/19x5,19X5,02,31
          31/06/1935,1935,06,31
          29/02/1900,1900,02,29
          04/13/1935,1935,13,04
          04/03/1035,1035,03,04
          01/01/1900,1900,01,01
          30/12/1899,1899,12,30
          0001-01-01,0001,01,01
          9999-12-31,9999,12,31
          00000000,0000,00,00
    expect:
      format: csv
      rows: |
        given_value,year,month,day,known_key
        31/02/19x5,,,,
        31/06/1935,,,,
        29/02/1900,,,,
        04/13/1935,,,,
        04/03/1035,,,,
