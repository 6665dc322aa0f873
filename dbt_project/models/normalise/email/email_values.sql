{{ config(materialized='incremental') }}

with

-- What follows a plus sign is a label on the same mailbox.
codes as (
    select
        given_value,
        {{ replace_matches('lower(given_value)', '^mailto:|^.*<|>$|[+][^@]*(?=@)| ', '') }} as code
    from ({{ worded_values('email') }}) as worded
    {{ computed_once() }}
)

{{ code_values('codes', "replace(split_part(code, '@', 1), '.', '')") }}
