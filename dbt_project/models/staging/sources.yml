sources:
  - name: store
    description: What the load stage keeps.
    schema: "{{ env_var('ONEFOLD_DBT_NAME') }}__store"
    tables:
      - name: left_lines
        description: >
          One row per line of the left source's files, with a column `<field>__<part>` for each part of
          each field. A blank is an empty string. `line_id` is the id that the line gives, `id_hash` its hash, and
          `line_hash` the hash of the whole line.
      - name: right_lines
        description: The same for the right source.
      - name: places
        description: One row per current French commune, and per foreign town that is packaged.
      - name: place_codes
        description: One row per INSEE code, current or retired, with the commune that holds it today.
      - name: place_names
        description: Other names of places, such as absorbed communes and French-era names in Algeria.
      - name: postcodes
        description: One row per French postcode and commune that it serves.
      - name: areas
        description: The names and codes of departments and countries.
      - name: opposition
        description: One row per id of a death whose relatives object to its reuse.
      - name: judged_ids
        description: One row per pair of ids that has a verdict.
      - name: files
        description: One row per loaded file. A line's key is its file's id times 2^32, plus its number.

  - name: earlier
    description: Work tables as an increment finds them.
    schema: "{{ env_var('ONEFOLD_DBT_NAME') }}__work"
    tables:
      - name: touched_ids
        description: The ids whose lines have come, gone or been opposed since the last run that published.
      - name: left_keys
      - name: right_keys
      - name: candidate_pairs
      - name: neighbours
        description: The pairs whose texts are among each other's most similar, which Python finds.
