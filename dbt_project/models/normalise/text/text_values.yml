models:
  - name: text_values
    description: >
      One row per batch and distinct way that a source writes a text or a set. A value that stands for a blank has
      no row.
    data_tests:
      - unique_together:
          name: unique_text_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: text
        description: The words of its first 500 characters, in capitals, without accents or markup.

unit_tests:
  - name: texts_become_words_and_a_model_number_stays_whole
    model: text_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('Cafetière DCM-202, 1.5 L'), ('Zenix™ Kid’s <B>Radio</B><br />'), ('<a href="x">Große</a> Tasse'),
            ('under <5 kg, over >2 kg'), ('无线耳机'), (''), (' '), ('NULL'), ('N/A'), ('<p></p>')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,text
        "Cafetière DCM-202, 1.5 L",CAFETIERE DCM202 1.5 L
        Zenix™ Kid’s <B>Radio</B><br />,ZENIX KIDS RADIO
        "<a href=""x"">Große</a> Tasse",GROSSE TASSE
        "under <5 kg, over >2 kg",UNDER 5 KG OVER 2 KG
        无线耳机,无线耳机
