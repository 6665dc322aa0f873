{{ config(materialized='incremental') }}

{%- set legal_forms = [
    'AB', 'AG', 'BV', 'B V', 'CIE', 'CO', 'COMPANY', 'CORP', 'CORPORATION', 'EURL', 'GIE', 'GMBH', 'INC', 'INCORPORATED',
    'KG', 'LIMITED', 'LLC', 'LLP', 'LTD', 'NV', 'N V', 'OY', 'PLC', 'PTY', 'SA', 'S A', 'SARL', 'SAS', 'SASU', 'SCI',
    'SNC', 'SOCIETE', 'SPA', 'SRL',
] -%}
{%- set small_words = ['AND', 'DE', 'DES', 'DU', 'ET', 'LA', 'LE', 'LES', 'OF', 'THE'] -%}
{%- set forms = {
    'ASSN': 'ASSOCIATION, ASSOC, ASSO', 'BROS': 'BROTHERS', 'CTR': 'CENTER, CENTRE', 'DEPT': 'DEPARTMENT, DEPARTEMENT',
    'ETS': 'ETABLISSEMENTS, ETABLISSEMENT', 'GRP': 'GROUP, GROUPE', 'INST': 'INSTITUTE, INSTITUT',
    'INTL': 'INTERNATIONAL, INTERNATIONALE', 'MFG': 'MANUFACTURING', 'NATL': 'NATIONAL, NATIONALE',
    'ST': 'SAINT', 'STE': 'SAINTE', 'SVCS': 'SERVICES', 'UNIV': 'UNIVERSITY, UNIVERSITE',
} -%}

with

worded as (
    {{ worded_values('organisation', replace_matches('given_value', "[''’]|(?<=\\m[[:alpha:]])[.]", '')) }}
),

-- A name that is nothing but a legal form is kept.
named as (
    select
        given_value,
        coalesce(
            nullif({{ without_words(abbreviated('text', forms), legal_forms + small_words) }}, ''), text
        ) as text
    from worded
    {{ computed_once() }}
)

select
    given_value,
    text,
    {{ value_columns() }},
    {{ hash_key(glued('text')) }} as text_key
from named
