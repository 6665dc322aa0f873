{{ config(tags=['sampled'], pre_hook="{{ share_out_if_large() }}") }}

{{ sampled_keys('left') }}
