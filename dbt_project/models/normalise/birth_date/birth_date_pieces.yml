models:
  - name: birth_date_pieces
    description: >
      One row per distinct birth date that either source gives, cut into its year, month and day as text.
      A word that stands for unknown has no row, and a part that is not given is 0 or empty.
    columns:
      - name: given_value
        description: The whole date. Empty where the file has `given_year`, `given_month` and `given_day`.
      - name: given_order
        description: >
          `dmy`, `mdy` or `ymd`: how the column is read where a date could be more than one. Then `serial` if its bare
          numbers are a spreadsheet's, or `six` if they are dates of six digits.
      - name: month_text
        description: A number or a month's name.

unit_tests:
  - name: dates_are_cut_in_any_layout
    model: birth_date_pieces
    given: []
    overrides:
      macros:
        distinct_values: >
          select *, '' as given_year, '' as given_month, '' as given_day, 'dmy' as given_order from (values
            ('04/03/1935'), ('4.3.35'), ('1935-03-04'), ('1935-03-04T00:00:00Z'), ('04/03/1935 00:00'),
            ('19350304'), ('04031935'), ('4031935'), ('19350304000000'), ('19350000'), ('??/??/1935'),
            ('31/02/19x5'), ('le 1er août 1935'), ('March 4th, 1935'), ('Mon Mar 4 1935'), ('04OCT1935'),
            ('N/A'), ('NULL'), ('NaT')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,year_text,month_text,day_text
        04/03/1935,1935,03,04
        4.3.35,35,3,4
        1935-03-04,1935,03,04
        1935-03-04T00:00:00Z,1935,03,04
        04/03/1935 00:00,1935,03,04
        19350304,1935,03,04
        04031935,1935,03,04
        4031935,1935,03,4
        19350304000000,1935,03,04
        19350000,1935,00,00
        ??/??/1935,1935,XX,XX
        31/02/19x5,19X5,02,31
        le 1er août 1935,1935,AOUT,1
        "March 4th, 1935",1935,MARCH,4
        Mon Mar 4 1935,1935,MAR,4
        04OCT1935,1935,OCT,04

  - name: a_files_order_decides_only_where_a_date_could_be_either
    model: birth_date_pieces
    given: []
    overrides:
      macros:
        distinct_values: >
          select * from (values
            ('03/04/1935', '', '', '', 'mdy'),
            ('1935-03-04', '', '', '', 'mdy'),
            ('4 March 1935', '', '', '', 'mdy'),
            ('03/1935', '', '', '', 'dmy'),
            ('193503', '', '', '', 'dmy'),
            ('9000', '', '', '', 'dmy'),
            ('', '1935.0', '3', '4', 'mdy'),
            ('', '1936', '', '', 'dmy')
          ) as given (given_value, given_year, given_month, given_day, given_order)
    expect:
      rows:
        - {given_value: 03/04/1935, year_text: "1935", month_text: "03", day_text: "04"}
        - {given_value: "1935-03-04", year_text: "1935", month_text: "03", day_text: "04"}
        - {given_value: 4 March 1935, year_text: "1935", month_text: MARCH, day_text: "4"}
        - {given_value: 03/1935, year_text: "1935", month_text: "03", day_text: ""}
        - {given_value: "193503", year_text: "1935", month_text: "03", day_text: ""}
        - {given_value: "9000", year_text: "9000", month_text: "", day_text: ""}
        - {given_value: "", year_text: "1935", month_text: "3", day_text: "4"}
        - {given_value: "", year_text: "1936", month_text: "0", day_text: "0"}
