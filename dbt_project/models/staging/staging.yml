models:
  - name: stg_left_records
    description: >
      One row per record of the left source: the line that stands for it, under its final id, with a column
      `<field>__<part>` for each part of each field.

  - name: stg_right_records
    description: One row per record of the right source, laid out as `stg_left_records`.

  - name: stg_line_fates
    description: >
      One row per line that is outdated by another, is opposed, or shares its id with a different record.
      Most lines are none of these, and have no row.
    columns:
      - name: line_key
        data_tests: [unique]
      - name: record_id
        description: >
          The final id. Where the register gives one act to two people, each gets a suffix from its content.
      - name: fate
        description: >
          `repeat` for a line that a copy or a later file replaces; `conflict` for different lines with one
          id in a client file, none of which is linked; `opposed` for a death on the opposition list;
          `current` for a line that is kept under a new id.
        data_tests:
          - accepted_values:
              arguments:
                values: [current, repeat, conflict, opposed]

unit_tests:
  - name: a_client_id_keeps_its_latest_line_unless_one_file_disagrees
    model: stg_line_fates
    overrides: {macros: {is_incremental: false, is_increment: false}}
    given:
      - input: ref('touched_lines')
        rows: []
      - input: source('earlier', 'touched_ids')
        rows: []
      - input: source('store', 'opposition')
        rows: [{side: right, id_hash: 99}]
      - input: source('store', 'left_lines')
        format: csv
        rows: |
          line_key,file_rank,line_id,id_hash,ids_can_be_shared,content
          1,0,once,0,false,Ann
          2,0,copied,1,false,Bob
          3,0,copied,1,false,Bob
          4,0,corrected,2,false,Eve
          5,1,corrected,2,false,Eva
          6,0,disputed,3,false,Ida
          7,0,disputed,3,false,Leo
          8,0,7,4,false,Max
          9,0,007,5,false,Zoe
      - input: source('store', 'right_lines')
        format: csv
        rows: |
          line_key,file_rank,line_id,id_hash,ids_can_be_shared,content
          10,0,once,0,false,Tom
    expect:
      format: csv
      rows: |
        side,line_key,record_id,fate
        left,2,copied,repeat
        left,4,corrected,repeat
        left,6,disputed,conflict
        left,7,disputed,conflict

  - name: a_death_act_is_corrected_shared_or_opposed
    model: stg_line_fates
    overrides: {macros: {is_incremental: false, is_increment: false}}
    given:
      - input: ref('touched_lines')
        rows: []
      - input: source('earlier', 'touched_ids')
        rows: []
      - input: source('store', 'opposition')
        rows: [{side: right, id_hash: 99}]
      - input: source('store', 'left_lines')
        rows: []
      - input: source('store', 'right_lines')
        format: csv
        rows: |
          line_key,file_rank,line_id,id_hash,ids_can_be_shared,content,name_mark,birth_mark
          1,0,repeated,6,true,ANN 1931,ANN,1931
          2,1,repeated,6,true,ANN 1931,ANN,1931
          3,0,new name,7,true,EVE 1932,EVE,1932
          4,1,new name,7,true,EVA 1932,EVA,1932
          5,0,new date,8,true,IDA 1933,IDA,1933
          6,1,new date,8,true,IDA 1938,IDA,1938
          7,0,shared,9,true,LEO 1934,LEO,1934
          8,1,shared,9,true,MAX 1935,MAX,1935
          9,0,opposed,99,true,ZOE 1936,ZOE,1936
    expect:
      format: csv
      rows: |
        line_key,record_id,fate
        1,repeated,repeat
        3,new name,repeat
        5,new date,repeat
        7,shared-4f6408d1,current
        8,shared-c04d1b36,current
        9,opposed,opposed
