{{ config(materialized='view') }}

{{ current_lines('right') }}
