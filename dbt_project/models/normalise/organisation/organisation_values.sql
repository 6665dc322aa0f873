{{ config(materialized='incremental') }}

{%- set legal_forms = [
    'AB', 'AG', 'AKTIENGESELLSCHAFT', 'ANONYME', 'BV', 'B V', 'CIE', 'CO', 'COMPAGNIE', 'COMPANY', 'CORP', 'CORPORATION',
    'EURL', 'EV', 'E V', 'GBR', 'GIE', 'GMBH', 'INC', 'INCORPORATED', 'KG', 'KGAA', 'LIMITED', 'LLC', 'L L C', 'LLP', 'LP',
    'LTD', 'MBH', 'NV', 'N V', 'OHG', 'OY', 'PLC', 'PTY', 'SA', 'S A', 'SARL', 'S A R L', 'SAS', 'S A S', 'SASU', 'SCI',
    'SELARL', 'SNC', 'SPA', 'SRL', 'STE', 'UG',
] -%}
{%- set small_words = ['AND', 'DE', 'DES', 'DU', 'ET', 'LA', 'LE', 'LES', 'OF', 'THE', 'UND'] -%}
{%- set forms = {
    'ASSN': 'ASSOCIATION, ASSOC, ASSO', 'BROS': 'BROTHERS', 'CTR': 'CENTER, CENTRE', 'DEPT': 'DEPARTMENT, DEPARTEMENT',
    'ETS': 'ETABLISSEMENTS, ETABLISSEMENT', 'GRP': 'GROUP, GROUPE', 'INST': 'INSTITUTE, INSTITUT',
    'INTL': 'INTERNATIONAL, INTERNATIONALE', 'MFG': 'MANUFACTURING', 'NATL': 'NATIONAL, NATIONALE',
    'ST': 'SAINT', 'STE': 'SAINTE, SOCIETE', 'SVCS': 'SERVICES', 'UNIV': 'UNIVERSITY, UNIVERSITE',
} -%}

with

worded as (
    {{ worded_values('organisation', replace_matches('given_value', "[''’™]|(?<=\\m[[:alpha:]])[.]", '')) }}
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
