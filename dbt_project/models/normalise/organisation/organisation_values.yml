models:
  - name: organisation_values
    description: >
      One row per batch and distinct way that a source writes an organisation's name. A value that stands for a
      blank has no row.
    data_tests:
      - unique_together:
          name: unique_organisation_values
          arguments:
            columns: [batch, given_value]
    columns:
      - name: text
        description: Its words in their short forms, without legal forms and small words.

unit_tests:
  - name: organisations_lose_their_legal_forms
    model: organisation_values
    given: []
    overrides:
      macros:
        is_incremental: false
        distinct_values: >
          select * from (values
            ('Dupont & Fils S.A.R.L.'), ('S. A. R. L. Dupont et Fils'), ('Sté Nouvelle d''Édition'),
            ('Société Nouvelle d’Edition SA'), ('The Acme Manufacturing Co., Inc.'), ('ACME MFG, L.L.C.'),
            ('Müller und Söhne G.m.b.H. & Co. KG'), ('J.P. Lind Ltd'), ('SAS'), (''), (' '), ('NULL'), ('N/A')
          ) as given (given_value)
    expect:
      format: csv
      rows: |
        given_value,text
        Dupont & Fils S.A.R.L.,DUPONT FILS
        S. A. R. L. Dupont et Fils,DUPONT FILS
        Sté Nouvelle d'Édition,NOUVELLE DEDITION
        Société Nouvelle d’Edition SA,NOUVELLE DEDITION
        "The Acme Manufacturing Co., Inc.",ACME MFG
        "ACME MFG, L.L.C.",ACME MFG
        Müller und Söhne G.m.b.H. & Co. KG,MULLER SOHNE
        J.P. Lind Ltd,JP LIND
        SAS,SAS
