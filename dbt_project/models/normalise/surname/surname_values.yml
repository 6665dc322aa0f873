models:
  - name: surname_values
    description: >
      One row per batch and distinct surname that either source gives. A value that stands for unknown, such as
      "X" or "N/A", has no row. Null and Na are names.
    data_tests:
      - unique_together:
          name: unique_surname_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: given_value
        description: The surname as the file has it.
      - name: name
        description: >
          The birth name in upper case, without accents, punctuation or title. Other scripts keep their
          letters. Where only a married name is given, it is that name.
        data_tests: [not_null]
      - name: other
        description: The married or usage name that a marker such as "épouse" or "née" sets apart.
      - name: core
        description: The words of `name` that are not particles, for comparing compounds.
      - name: value_id
        description: Stands for the row in keys and pairs.
      - name: batch
        description: Stands for the run that normalised the value. An increment adds those of its own records.
      - name: name_key
        description: A hash of `name` without its spaces, so that LE GALL meets LEGALL.
      - name: sound_key
        description: A hash of how `name` sounds in French.
      - name: head_key
        description: A hash of the first two letters. `tail_key` is that of the last two.

# A source's columns depend on the configuration, so the tests replace the macro that reads them.
unit_tests:
  - name: surnames_lose_case_accents_and_punctuation
    model: surname_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('Lefèvre'), ('LEFEVRE'), ('Œuvrard'), ('Strauß'), ('Łukasz'), ('Nguyễn'), ('O’Neill'),
            ('Dupont--Martin'), ('de La Tour'), ('d''Arvor'), ('Le')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,name,core
        Lefèvre,LEFEVRE,LEFEVRE
        LEFEVRE,LEFEVRE,LEFEVRE
        Œuvrard,OEUVRARD,OEUVRARD
        Strauß,STRAUSS,STRAUSS
        Łukasz,LUKASZ,LUKASZ
        Nguyễn,NGUYEN,NGUYEN
        O’Neill,O NEILL,NEILL
        Dupont--Martin,DUPONT MARTIN,DUPONT MARTIN
        de La Tour,DE LA TOUR,TOUR
        d'Arvor,D ARVOR,ARVOR
        Le,LE,LE

  - name: surnames_lose_titles_and_set_married_names_apart
    model: surname_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('Mme Dupont'), ('M. Dupont'), ('M Barek'), ('Dupont épouse Martin'), ('Dupont (ép. Le Gall)'),
            ('Martin née Dupont'), ('Dupont ép. Martin vve Petit'), ('Dupont nom d''usage Martin'),
            ('Mme veuve Martin'), ('X épouse Martin'), ('Le Veuve')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,name,other
        Mme Dupont,DUPONT,
        M. Dupont,DUPONT,
        M Barek,M BAREK,
        Dupont épouse Martin,DUPONT,MARTIN
        Dupont (ép. Le Gall),DUPONT,LE GALL
        Martin née Dupont,DUPONT,MARTIN
        Dupont ép. Martin vve Petit,DUPONT,MARTIN
        Dupont nom d'usage Martin,DUPONT,MARTIN
        Mme veuve Martin,MARTIN,
        X épouse Martin,MARTIN,
        Le Veuve,LE VEUVE,

  - name: only_surnames_that_stand_for_unknown_vanish
    model: surname_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('王伟'), ('李娜'), ('ガトウ'), ('カトウ'), ('Null'), ('Na'), (''), ('-'), ('N/A'), ('X'), ('Mme X'),
            ('Inconnu')
          ) as given (given_value)
    expect:
      rows:
        - {given_value: 王伟, name: 王伟}
        - {given_value: 李娜, name: 李娜}
        - {given_value: ガトウ, name: "カ\u3099トウ"}
        - {given_value: カトウ, name: カトウ}
        - {given_value: "Null", name: "NULL"}
        - {given_value: Na, name: NA}
