models:
  - name: touched_lines
    description: >
      One row per line whose id has been touched since the last run that published. Like the rest of this
      folder, it is empty in a full build.

  - name: touched_keys
    description: One row per record that the stored keys hold for those ids.

  - name: changed_records
    description: >
      One row per record that has come or gone since the last run that published. A record whose values
      change goes, and comes under another key.

  - name: left_changes
    description: One row per changed left record that exists now, laid out as `stg_left_records`.

  - name: right_changes
    description: One row per changed right record that exists now, laid out as `stg_right_records`.

  - name: left_changed_keys
    description: One row per row of `left_changes`, laid out as `left_keys`.

  - name: right_changed_keys
    description: One row per row of `right_changes`, laid out as `right_keys`.

  - name: lost_rivals
    description: >
      One row per candidate pair whose right record has gone, noted before the pair is deleted. Python adds the
      left record of each pair of neighbours that has come or gone.

  - name: rescored_records
    description: >
      One row per left record whose scores may change: it has changed itself, or has gained or lost a
      candidate. All its pairs are scored again, since rivals share one probability.
    columns:
      - name: left_record
        data_tests: [unique]

  - name: reached_keys
    description: >
      One row per row of `right_keys` that a changed left record may be paired with. One pass over the stock finds them
      for all the rules.
