{{ config(materialized='view') }}

{{ current_lines('left') }}
