models:
  - name: resolved_towns
    description: >
      One row per town that is given without a code, and scope in which it is given, if the gazetteer
      identifies it. Within a French department, a misspelling is enough if only one commune is that close.
    columns:
      - name: scope
        description: The stated area; else `FR` for somewhere in France, or `ANY`.

unit_tests:
  - name: towns_resolve_by_name_then_by_near_miss
    model: resolved_towns
    given:
      - input: ref('known_places')
        format: csv
        rows: |
          place,population
          95018,100000
          29019,140000
          14001,200
          14002,900
          14003,5000
          G1,300000
      - input: ref('gazetteer')
        format: csv
        rows: |
          spelling,area,place,remoteness
          ARGENTEUIL,95,95018,0
          BREST,29,29019,0
          BREST,99148,G1,0
          MONTILLY,14,14001,0
          MONTILLY,14,14002,1
          MONTIGNY,14,14001,1
          MONTIGNY,14,14002,1
          MONTIGLY,14,14003,0
      - input: ref('birth_place_pieces')
        format: csv
        rows: |
          spelling,area,is_abroad
          ARGENTEUIL,,
          ARGENTEIL,95,false
          ARGNETEUIL,95,false
          ARGENTEIL,29,false
          ARGENTEIL,,
          BREST,,false
          BREST,99148,true
          BREST,,
          BRESTE,99148,true
          MONTILLY,14,false
          MONTIGNY,14,false
          MONTILY,14,false
    expect:
      format: csv
      rows: |
        spelling,scope,place
        ARGENTEUIL,ANY,95018
        ARGENTEIL,95,95018
        ARGNETEUIL,95,95018
        BREST,FR,29019
        BREST,99148,G1
        MONTILLY,14,14001
        MONTIGNY,14,14002
