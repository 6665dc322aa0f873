models:
  - name: address_values
    description: >
      One row per batch and distinct way that a source writes a street address. A value that stands for a blank has
      no row.
    data_tests:
      - unique_together:
          name: unique_address_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: number
        description: The number of the door, without bis or a letter.
      - name: street
        description: The name of the street, without its kind, small words, or the flat.

unit_tests:
  - name: addresses_split_into_a_door_and_a_street
    model: address_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('12 bis r. du Gal Leclerc'), ('12B, rue du Général-Leclerc'), ('N° 12 B rue Général Leclerc'),
            ('Bât. D, 3ème étage, 7 av. du 8 Mai 1945'), ('4 rue Ste Anne'), ('Apt 4, 120 North Main Street'),
            ('120 N. Main St. #4B'), ('0120 N Main, Suite #200'), ('350 Fifth Avenue, 3rd Floor'),
            ('350 5th Ave Apt B'), ('9 Court Street'), ('9 Avenue D'), ('Hauptstraße 12a'), ('Hauptstr.12 a'),
            ('Le Bourg'), (''), (' '), ('NULL'), ('N/A')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,number,street
        12 bis r. du Gal Leclerc,12,GAL LECLERC
        "12B, rue du Général-Leclerc",12,GAL LECLERC
        N° 12 B rue Général Leclerc,12,GAL LECLERC
        "Bât. D, 3ème étage, 7 av. du 8 Mai 1945",7,8 MAI 1945
        4 rue Ste Anne,4,STE ANNE
        "Apt 4, 120 North Main Street",120,N MAIN
        120 N. Main St. #4B,120,N MAIN
        "0120 N Main, Suite #200",120,N MAIN
        "350 Fifth Avenue, 3rd Floor",350,5
        350 5th Ave Apt B,350,5
        9 Court Street,9,CT ST
        9 Avenue D,9,AVE D
        Hauptstraße 12a,12,HAUPT
        Hauptstr.12 a,12,HAUPT
        Le Bourg,,BOURG
