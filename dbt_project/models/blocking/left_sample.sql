{{ config(tags=['sampled']) }}

{{ sampled_keys('left') }}
