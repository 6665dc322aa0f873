{{ config(materialized='incremental') }}

with

-- A sign can be all that tells two categories apart: A+ and A-. One letter, such as X, is a category too.
codes as (
    select
        given_value,
        {{ glued(words(replace_matches('given_value', '[.]0$', ''))) }}
        || coalesce({{ first_group('given_value', '[-+#]+$') }}, '') as code
    from ({{ distinct_values('category', ['value']) }}) as given
    where upper(given_value) = 'X' or not {{ stands_for_blank(words('given_value')) }}
)

{{ code_values('codes') }}
