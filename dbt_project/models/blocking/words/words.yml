models:
  - name: word_counts
    description: One row per word of the worded fields that more than two records held at the fit.
    columns:
      - name: word
        description: Its hash.

  - name: word_signatures
    description: >
      One row per record and signature, 14 at most for a record: the inverted index. A signature is a rare
      word, or two commoner words from any of the record's worded fields.

  - name: signature_counts
    description: One row per signature that more than two records held at the fit.

  - name: word_pairs
    description: >
      One row per pair whose shared signatures give enough evidence together, as 1 - prod(1 - p).
    data_tests:
      - unique_together:
          name: no_word_pair_twice
          arguments:
            columns: [left_record, right_record]

unit_tests:
  - name: rare_words_stand_alone_and_others_combine
    model: word_signatures
    overrides:
      vars: {right: left}
      macros:
        is_incremental: false
        is_increment: ""
        record_words: select 1 as record_key, word from (values (-7), (-6), (0), (1), (2), (3), (4)) as held (word)
    given:
      - {input: ref('changed_records'), rows: []}
      - {input: ref('left_changed_keys'), rows: []}
      - {input: ref('right_changed_keys'), rows: []}
      - {input: ref('right_keys'), rows: []}
      - {input: ref('left_keys'), rows: [{record_key: 1}]}
      - input: ref('word_counts')
        format: csv
        rows: |
          word,records
          -6,6
          0,7
          1,50
          2,900
          3,900
          4,5000000
    expect:
      format: csv
      rows: |
        signature
        -7
        -6
        1
        2
        3
        2147483649
        2147483650
        4294967297

  - name: a_pair_needs_one_rare_signature_or_two_fair_ones
    model: word_pairs
    overrides:
      vars: {right: left}
      macros:
        is_incremental: false
        is_increment: ""
    given:
      - {input: ref('changed_records'), rows: []}
      - input: ref('word_signatures')
        format: sql
        rows: >
          select 'left' as side, record_key, record_key as id_hash, signature
          from (values
            (1, 10), (1, 21), (1, 22), (1, 31), (1, 32), (1, 33), (1, 34), (1, 35), (1, 36), (1, 37), (1, 38),
            (2, 10),
            (3, 21), (3, 22),
            (4, 21),
            (5, 31), (5, 32), (5, 33), (5, 34), (5, 35), (5, 36), (5, 37), (5, 38)
          ) as held (record_key, signature)
      - input: ref('signature_counts')
        format: sql
        rows: >
          select * from (values
            (21, 10), (22, 10), (31, 16), (32, 16), (33, 16), (34, 16), (35, 16), (36, 16), (37, 16), (38, 16)
          ) as counted (signature, records)
    expect:
      rows:
        - {left_record: 1, right_record: 2}
        - {left_record: 1, right_record: 3}
