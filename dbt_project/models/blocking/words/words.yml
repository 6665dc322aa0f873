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
        record_words: select 1 as record_key, unnest(array[-7, -6, 0, 1, 2, 3, 4]) as word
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
          select 'left' as side, record_key, record_key as id_hash, unnest(signatures) as signature
          from (values
            (1, array[10, 21, 22, 31, 32, 33, 34, 35, 36, 37, 38]),
            (2, array[10]),
            (3, array[21, 22]),
            (4, array[21]),
            (5, array[31, 32, 33, 34, 35, 36, 37, 38])
          ) as held (record_key, signatures)
      - input: ref('signature_counts')
        format: sql
        rows: >
          select unnest(array[21, 22]) as signature, 10 as records
          union all select generate_series(31, 38), 16
    expect:
      rows:
        - {left_record: 1, right_record: 2}
        - {left_record: 1, right_record: 3}
