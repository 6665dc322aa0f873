{{ config(materialized='incremental') }}

{%- set extension = '(?<=[0-9]) *(?:[eE]xt|[xX]|[pP]oste|#|;| / ).*|[.]0$' -%}

with

digits as (
    select
        given_value,
        ltrim({{ replace_matches('given_value', extension ~ '|[^0-9]', '') }}, '0') as code
    from ({{ worded_values('phone') }}) as worded
    {{ computed_once() }}
),

-- One digit over and over is a placeholder. A North American number may lead with 1.
codes as (
    select
        given_value,
        case when length(code) >= 6 then {{ replace_matches('code', '^1(?=[2-9][0-9]{9}$)', '') }} end as code
    from digits
    where ltrim(code, left(code, 1)) != ''
)

{{ code_values('codes', 'right(code, 7)') }}
