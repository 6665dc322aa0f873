models:
  - name: left_keys
    description: >
      One row per left record, as integers: the `value_id` of each normalised value, and a column
      `<field>__<key>` for each key that blocking joins on.
    columns:
      - name: record_key
        data_tests: [unique]
      - name: draw
        description: A number from 0 to 1, hashed from the record's id, by which samples are drawn.

  - name: right_keys
    description: One row per right record, laid out as `left_keys`.
    columns:
      - name: record_key
        data_tests: [unique]

  - name: left_sample
    description: >
      One row per sampled row of `left_keys`: all up to 100,000 records, then about that many, and never
      fewer than an eighth.
    columns:
      - name: fraction
        description: The share of records that was drawn.
      - name: counted
        description: >
          The share of records whose values are counted, those with a `draw` up to it. It is `fraction`, or less
          if that would be over 4 million records.

  - name: right_sample
    description: One row per sampled row of `right_keys`, drawn as in `left_sample`.

  - name: common_signatures
    description: >
      One row per blocking rule and signature that is too common on both sides to join on. A signature is
      the keys of a rule, as one number.
    columns:
      - name: rule
        description: The rule's position in the variable `signatures`, from 1.
      - name: left_records
        description: Estimated from the sample, like `right_records`.

  - name: crowds
    description: >
      One row per set of keys that many duplicates held alike at the fit, with the number of buckets into
      which they are dealt.

  - name: identical_pairs
    description: >
      The pairs of duplicates that agree on every key, some of them twice. In an increment, those with a changed
      record. As a table of its own, it lets Postgres share the joins of proposed_pairs among its workers.

  - name: placeholders
    description: >
      One row per side, field and value that may stand for "unknown": hundreds of records hold it, and it is
      unreadable or far commoner than is usual for its type.
    columns:
      - name: slot
        description: The field.
      - name: is_missing
        description: Whether normalising treats it as missing.

  - name: judged_pairs
    description: >
      One row per pair that has a verdict and whose records both exist. It stays
      a candidate whatever becomes of its values.

  - name: proposed_pairs
    description: One row per pair that is proposed in any way. Of the rules' pairs, an increment holds only the new.

  - name: candidate_pairs
    description: >
      One row per pair of a left and a right record that is proposed in any way, with the `value_id` of
      each of their values. Only these pairs are scored.
    data_tests:
      - unique_together:
          name: no_pair_twice
          arguments:
            columns: [left_record, right_record]
