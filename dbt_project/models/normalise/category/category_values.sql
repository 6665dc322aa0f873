{{ config(materialized='incremental') }}

{#- The zeros that a spreadsheet adds to a number, or drops. -#}
{%- set zeros = '^0+(?=[0-9])|[.]0*$|(?<=[.][0-9]*[1-9])0+$' -%}

with

-- A sign can be all that tells two categories apart: A+ and A-, <18 and >18. X can be a category.
codes as (
    select
        given_value,
        case
            when {{ matches('given_value', '^-?[0-9]+(?:[.,][0-9]+)?$') }}
                then {{ replace_matches("replace(given_value, ',', '.')", zeros, '') }}
            else
                coalesce({{ first_group('given_value', '^[<>]') }}, '')
                || {{ glued(words('given_value')) }}
                || coalesce({{ first_group('given_value', '[-+#]+$') }}, '')
        end as code
    from ({{ distinct_values('category', ['value']) }}) as given
    where upper(given_value) = 'X' or not {{ stands_for_blank(words('given_value')) }}
)

{{ code_values('codes') }}
