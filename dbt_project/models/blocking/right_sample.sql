{{ config(tags=['sampled']) }}

{{ sampled_keys('right') }}
