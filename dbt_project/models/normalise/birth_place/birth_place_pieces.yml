models:
  - name: birth_place_pieces
    description: >
      One row per distinct birthplace that either source gives, as what it states: no town is looked up yet.
    columns:
      - name: name
        description: The town, normalised as in `known_places`, without brackets, district or postcode.
      - name: spelling
        description: "`name` without its spaces."
      - name: code
        description: A French commune's code, of any vintage. Null for a code that names only an area.
      - name: district
        description: The arrondissement of Paris, Lyon or Marseille.
      - name: area
        description: >
          The country (99xxx), or else the department. A department comes from the code, the department
          column, the postcode or the town's label, in that order.
      - name: is_abroad
        description: Null where nothing says.

unit_tests:
  - name: codes_state_a_commune_a_district_or_an_area
    model: birth_place_pieces
    given:
      - &area_names
        input: ref('area_names')
        format: csv
        rows: |
          spelling,kind,area
          FINISTERE,department,29
          FRANCE,country,FR
          MAROC,country,99350
          LA,country,99241
          99143,country,99254
    overrides:
      macros:
        distinct_values: >
          select *, '' as given_postcode, '' as given_department from (values
            ('78018', 'ARGENTEUIL', ''),
            ('1053', 'BOURG', ''),
            ('2a004', 'AJACCIO', ''),
            ('97411', 'SAINT-DENIS', ''),
            ('75114', 'PARIS 14E  ARRONDISSEMENT', ''),
            ('69383', 'LYON', ''),
            ('29990', 'INCONNUE', ''),
            ('00000', 'X', ''),
            ('99990', '', ''),
            ('99143', 'NICOSIE', ''),
            ('93352', 'BONE', ''),
            ('95352', 'LUZARCHES', ''),
            ('95101', 'CASABLANCA', 'MAROC')
          ) as given (given_code, given_town, given_country)
    expect:
      format: csv
      rows: |
        given_code,name,code,district,area,is_abroad
        78018,ARGENTEUIL,78018,,78,false
        1053,BOURG,01053,,01,false
        2a004,AJACCIO,2A004,,20,false
        97411,ST DENIS,97411,,974,false
        75114,PARIS,75114,14,75,false
        69383,LYON,69383,3,69,false
        29990,,,,29,false
        00000,,,,,
        99990,,,,,true
        99143,NICOSIE,,,99254,true
        93352,BONE,,,99352,true
        95352,LUZARCHES,95352,,95,false
        95101,CASABLANCA,,,99350,true

  - name: a_towns_label_may_hold_its_district_or_its_area
    model: birth_place_pieces
    given: [*area_names]
    overrides:
      macros:
        distinct_values: >
          select *, '' as given_code, '' as given_postcode, '' as given_department, '' as given_country
          from (values
            ('PARIS (14EME ARRONDISSEMENT)'), ('Paris XIVe'), ('Paris14'), ('75014 Paris'), ('Marseille (13)'),
            ('Paris-l''Hôpital'), ('29200 Brest'), ('Brest (29)'), ('Brest (Finistère)'), ('Brest Cedex'),
            ('Fès (Maroc)'), ('Rochelle (La)')
          ) as given (given_town)
    expect:
      format: csv
      rows: |
        given_town,name,district,area
        PARIS (14EME ARRONDISSEMENT),PARIS,14,
        Paris XIVe,PARIS,14,
        Paris14,PARIS,14,
        75014 Paris,PARIS,14,
        Marseille (13),MARSEILLE,,
        Paris-l'Hôpital,PARIS L HOPITAL,,
        29200 Brest,BREST,,29
        Brest (29),BREST,,29
        Brest (Finistère),BREST,,29
        Brest Cedex,BREST,,
        Fès (Maroc),FES,,99350
        Rochelle (La),ROCHELLE,,

  - name: departments_are_read_from_numbers_and_names
    model: birth_place_pieces
    given: [*area_names]
    overrides:
      macros:
        distinct_values: >
          select *, '' as given_code, '' as given_postcode, '' as given_town, '' as given_country
          from (values
            ('1'), ('1.0'), ('029'), ('2b'), ('974'), ('97'), ('99'), ('Finistère'), ('29 - Finistère'),
            ('Finistère (29)'), ('NC')
          ) as given (given_department)
    expect:
      format: csv
      rows: |
        given_department,area,is_abroad
        1,01,false
        1.0,01,false
        029,29,false
        2b,20,false
        974,974,false
        97,,false
        99,,true
        Finistère,29,false
        29 - Finistère,29,false
        Finistère (29),29,false
        NC,,
