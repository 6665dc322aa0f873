models:
  - name: coordinates_values
    description: >
      One row per batch and distinct way that a source writes a point. A blank has no row, and nor has 0, 0.
    data_tests:
      - unique_together:
          name: unique_coordinates_values
          arguments:
            columns: [batch, given_latitude, given_longitude]
    columns:
      - name: latitude
        description: Degrees north. Null where the value is unreadable, which the run counts.
      - name: longitude
        description: Degrees east. Null with the latitude.

unit_tests:
  - name: points_are_read_from_decimals_and_from_minutes
    model: coordinates_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('48.85', '-2.35'),
            ('48,125', '2,250'),
            ('33.5 S', '70.25 W'),
            ('N 48°30''', 'O 2°7''30"'),
            ('51.5', '1e-05'),
            ('0', '9.5'),
            ('91', '2'),
            ('48.85', '?'),
            ('1e-999', '99999999999999999999999999999999'),
            ('north', 'east'),
            ('0.0', '0'),
            ('', ''),
            ('NULL', 'NULL')
          ) as given (given_latitude, given_longitude)
    expect:
      format: csv
      rows: |
        given_latitude,given_longitude,latitude,longitude
        48.85,-2.35,48.85,-2.35
        "48,125","2,250",48.125,2.25
        33.5 S,70.25 W,-33.5,-70.25
        N 48°30',"O 2°7'30""",48.5,-2.125
        51.5,1e-05,51.5,0.00001
        0,9.5,0,9.5
        91,2,,
        48.85,?,,
        1e-999,99999999999999999999999999999999,,
        north,east,,
