models:
  - name: known_places
    description: One row per current French commune and per packaged foreign town, with its name normalised.
    columns:
      - name: place
        description: A commune's INSEE code, or `G` and the GeoNames id of a town abroad.
        data_tests: [unique]
      - name: name
        description: In upper case, without its article, and with SAINT, SUR and SOUS abbreviated.
      - name: area
        description: A department, with Corsica as 20, or an INSEE country code (99xxx).

  - name: area_names
    description: One row per spelling of a department or a country, present or former.
    data_tests:
      - unique_together:
          name: unique_area_names
          arguments:
            columns: [spelling, kind]
    columns:
      - name: spelling
        description: A name, an ISO code or an INSEE code, in upper case and without spaces.
      - name: area
        description: >
          The code of the department or of today's country. France is `FR`. An overseas territory has its
          department code, even as a country.

  - name: learnt_towns
    description: >
      One row per INSEE code and label that a source gives together, as the death register does. It is part of
      the model, and stays fixed between fits.

  - name: gazetteer
    description: >
      One row per name of a place and area in which someone might give it: today's, and those of the past.
    columns:
      - name: spelling
        description: A normalised name without its spaces.
      - name: remoteness
        description: >
          Of two places with one name in an area, the lower wins. 0 is today's name, 1 another reference
          name and 2 a learnt label; a former department adds 3, and a department of French Algeria 6.

unit_tests:
  - name: known_places_are_named_as_people_abbreviate_them
    model: known_places
    given:
      - input: source('store', 'places')
        format: csv
        rows: |
          place,name,area
          72181,Le Mans,72
          93070,Saint-Ouen-sur-Seine,93
          2A004,Ajaccio,2A
          97411,Saint-Denis,974
          G1,Annaba,99352
    expect:
      format: csv
      rows: |
        place,name,area
        72181,MANS,72
        93070,ST OUEN S SEINE,93
        2A004,AJACCIO,20
        97411,ST DENIS,974
        G1,ANNABA,99352

  - name: gazetteer_has_former_names_former_departments_and_learnt_labels
    model: gazetteer
    given:
      - input: ref('known_places')
        format: csv
        rows: |
          place,name,area
          95018,ARGENTEUIL,95
          51108,CHALONS EN CHAMPAGNE,51
          74010,ANNECY,74
          G1,ANNABA,99352
      - input: source('store', 'place_codes')
        format: csv
        rows: |
          code,place
          78018,95018
          74268,74010
      - input: source('store', 'place_names')
        format: csv
        rows: |
          place,name
          74010,Annecy-le-Vieux
      - input: ref('learnt_towns')
        format: csv
        rows: |
          code,spelling
          51108,CHALONSSMARNE
          74268,SEYNOD
          74010,ANNECY
    expect:
      format: csv
      rows: |
        spelling,area,place,remoteness
        ARGENTEUIL,95,95018,0
        ARGENTEUIL,78,95018,3
        CHALONSENCHAMPAGNE,51,51108,0
        CHALONSSMARNE,51,51108,2
        ANNECY,74,74010,0
        ANNECYLEVIEUX,74,74010,1
        SEYNOD,74,74010,2
        ANNABA,99352,G1,0
        ANNABA,91,G1,6
        ANNABA,92,G1,6
        ANNABA,93,G1,6
        ANNABA,94,G1,6
