models:
  - name: stg_left_records
    description: >
      One row per record of the left source: the line that stands for it, under its final id, with a column
      `<field>__<part>` for each part of each field.

  - name: stg_right_records
    description: One row per record of the right source, laid out as `stg_left_records`.

  - name: stg_repeated_lines
    description: >
      One row per line that is outdated by another, or that shares its id with a different record. Most
      lines are neither, and have no row.
    columns:
      - name: line_key
        data_tests: [unique]
      - name: record_id
        description: >
          The final id. Where the register gives one act to two people, each gets a suffix from its content.
      - name: fate
        description: >
          `repeat` for a line that a copy or a later file replaces; `conflict` for different lines with one
          id in a client file, none of which is linked; `current` for a line that is kept under a new id.
        data_tests:
          - accepted_values:
              arguments:
                values: [current, repeat, conflict]

unit_tests:
  - name: a_client_id_keeps_its_latest_line_unless_one_file_disagrees
    model: stg_repeated_lines
    given:
      - input: source('store', 'left_lines')
        format: csv
        rows: |
          line_key,file_rank,record_id,ids_can_be_shared,content
          1,0,once,false,Ann
          2,0,copied,false,Bob
          3,0,copied,false,Bob
          4,0,corrected,false,Eve
          5,1,corrected,false,Eva
          6,0,disputed,false,Ida
          7,0,disputed,false,Leo
          8,0,7,false,Max
          9,0,007,false,Zoe
      - input: source('store', 'right_lines')
        format: csv
        rows: |
          line_key,file_rank,record_id,ids_can_be_shared,content
          10,0,once,false,Tom
    expect:
      format: csv
      rows: |
        side,line_key,record_id,fate
        left,2,copied,repeat
        left,4,corrected,repeat
        left,6,disputed,conflict
        left,7,disputed,conflict

  - name: a_death_act_is_corrected_or_shared_by_two_people
    model: stg_repeated_lines
    given:
      - input: source('store', 'left_lines')
        rows: []
      - input: source('store', 'right_lines')
        format: csv
        rows: |
          line_key,file_rank,record_id,ids_can_be_shared,content,name_mark,birth_mark
          1,0,repeated,true,ANN 1931,ANN,1931
          2,1,repeated,true,ANN 1931,ANN,1931
          3,0,new name,true,EVE 1932,EVE,1932
          4,1,new name,true,EVA 1932,EVA,1932
          5,0,new date,true,IDA 1933,IDA,1933
          6,1,new date,true,IDA 1938,IDA,1938
          7,0,shared,true,LEO 1934,LEO,1934
          8,1,shared,true,MAX 1935,MAX,1935
    expect:
      format: csv
      rows: |
        line_key,record_id,fate
        1,repeated,repeat
        3,new name,repeat
        5,new date,repeat
        7,shared-4f6408d1,current
        8,shared-c04d1b36,current
