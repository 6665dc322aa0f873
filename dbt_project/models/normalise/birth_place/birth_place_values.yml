models:
  - name: birth_place_values
    description: >
      One row per batch and distinct birthplace that either source gives, with the place that it is today. One that
      states nothing has no row.
    data_tests:
      - unique_together:
          name: unique_birth_place_values
          arguments:
            columns: [batch, given_town, given_code, given_postcode, given_department, given_country]
    columns:
      - name: place
        description: >
          A key of `known_places`, or a commune code that is not known. Null if the town was not identified.
      - name: name
        description: The town as it was given, normalised. For a code alone, today's name.
      - name: town
        description: Today's name of the place, or else `name`.
      - name: area
        description: Today's department or country.
      - name: stated_area
        description: The department or country as it was given, such as 78 for Argenteuil before 1968.
      - name: latitude
        description: In degrees, like `longitude`. Most small communes have none.
      - name: value_id
        description: Stands for the row in keys and pairs.
      - name: town_key
        description: A hash of `town`.
      - name: label_key
        description: A hash of `name` and the district.

unit_tests:
  - name: birthplaces_become_todays_places
    model: birth_place_values
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('birth_place_pieces')
        format: csv
        rows: |
          given_town,name,spelling,code,postcode,area,is_abroad
          before 1968,ARGENTEUIL,ARGENTEUIL,78018,,78,false
          merged,SEYNOD,SEYNOD,74268,,74,false
          Corsica,,,20004,,20,false
          Algeria,BONE,BONE,,,93,false
          sole postcode,,,,95100,95,false
          shared postcode,,,,74600,74,false
          not identified,KERVOUZEL,KERVOUZEL,,,29,false
          nothing,,,,,,
      - input: source('store', 'place_codes')
        format: csv
        rows: |
          code,place
          78018,95018
          74268,74010
          20004,2A004
      - input: source('store', 'postcodes')
        format: csv
        rows: |
          postcode,place
          95100,95018
          74600,74010
          74600,74186
      - input: ref('resolved_towns')
        format: csv
        rows: |
          spelling,scope,place
          BONE,93,G1
      - input: ref('known_places')
        format: csv
        rows: |
          place,name,area,population,latitude
          95018,ARGENTEUIL,95,100000,49
          74010,ANNECY,74,130000,46
          2A004,AJACCIO,20,70000,42
          G1,ANNABA,99352,300000,37
    expect:
      format: csv
      rows: |
        given_town,place,name,town,stated_area,area,is_abroad,population,latitude
        before 1968,95018,ARGENTEUIL,ARGENTEUIL,78,95,false,100000,49
        merged,74010,SEYNOD,ANNECY,74,74,false,130000,46
        Corsica,2A004,AJACCIO,AJACCIO,20,20,false,70000,42
        Algeria,G1,BONE,ANNABA,93,99352,true,300000,37
        sole postcode,95018,ARGENTEUIL,ARGENTEUIL,95,95,false,100000,49
        shared postcode,,,,74,74,false,,
        not identified,,KERVOUZEL,KERVOUZEL,29,29,false,,
