models:
  - name: records
    description: One row per loaded line, other than conflicts, with the record that it holds.
    columns:
      - name: fate
        description: "`current` for the one line that stands for the record, `repeat` or `opposed`."

  - name: field_profiles
    description: >
      One row per side: its number of records and, for each field, how many give it (`<field>__given`) and
      how many of those cannot be read (`<field>__unreadable`).
    columns:
      - name: side
        data_tests: [unique]

  - name: random_pairs
    description: >
      One row per pair of sampled records that are put together by chance, up to 20,000, laid out as
      `candidate_pairs`. They show how often unrelated people agree.

  - name: value_frequencies
    description: One row per counted key, value and context, over the `counted` part of both sides' samples.
    columns:
      - name: slot
        description: The field.
      - name: name
        description: Which of the field's counts this is.
      - name: value
        description: The key. Null for the total of the values that were seen once.
      - name: context
        description: Another field's key that the count is within, such as a surname's birth area.
