models:
  - name: given_names_values
    description: >
      One row per batch and distinct list of given names that either source gives. A value that stands for unknown
      has no row.
    data_tests:
      - unique_together:
          name: unique_given_names_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: given_value
        description: The names as the file has them.
      - name: name
        description: >
          The names in upper case, one space apart, without accents or title. A hyphen counts as a space,
          since files write Jean-Pierre both ways.
      - name: value_id
        description: Stands for the row in keys and pairs.
      - name: first_key
        description: A hash of the first name. `second_key` and `third_key` are those of the next two.
        data_tests: [not_null]
      - name: name_key
        description: A hash of all the names, without their spaces.
      - name: sound_key
        description: A hash of how the first name sounds in French.
      - name: head_key
        description: A hash of the first name's first two letters. `tail_key` is that of its last two.

unit_tests:
  - name: given_names_become_plain_words
    model: given_names_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('Jean-Pierre'), ('Marie, Thérèse  Léa'), ('J.-P.'), ('Mme Odette'), ('M. Thérèse'), ('伟'), ('Na'),
            (''), ('X'), ('Mme X'), ('sans prénom')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,name
        Jean-Pierre,JEAN PIERRE
        "Marie, Thérèse  Léa",MARIE THERESE LEA
        J.-P.,J P
        Mme Odette,ODETTE
        M. Thérèse,M THERESE
        伟,伟
        Na,NA
