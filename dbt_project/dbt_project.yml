name: onefold
profile: onefold
config-version: 2

# The variables `fields`, `signatures` and `counts` are derived from a configuration:
# run dbt through `onefold dbt CONFIG ...`.

# Tags say what only a fit builds: `sampled` serves the fit, and `counted` is kept with the model's version.
# `reference` changes only with those, or with the geography.

flags:
  send_anonymous_usage_stats: false

models:
  onefold:
    +materialized: table
    blocking:
      words:
        +enabled: "{{ var('signs_words') | as_bool }}"
    # A type's models exist only if a field has that type, so that `dbt test` and the docs match the run.
    normalise:
      surname:
        +enabled: "{{ ('surname' in var('fields') | map(attribute='type')) | as_bool }}"
      given_names:
        +enabled: "{{ ('given_names' in var('fields') | map(attribute='type')) | as_bool }}"
      sex:
        +enabled: "{{ ('sex' in var('fields') | map(attribute='type')) | as_bool }}"
      birth_date:
        +enabled: "{{ ('birth_date' in var('fields') | map(attribute='type')) | as_bool }}"
      birth_place:
        +enabled: "{{ ('birth_place' in var('fields') | map(attribute='type')) | as_bool }}"
      text:
        +enabled: "{{ ('text' in var('fields') | map(attribute='type')) | as_bool }}"
      organisation:
        +enabled: "{{ ('organisation' in var('fields') | map(attribute='type')) | as_bool }}"
      address:
        +enabled: "{{ ('address' in var('fields') | map(attribute='type')) | as_bool }}"
      postcode:
        +enabled: "{{ ('postcode' in var('fields') | map(attribute='type')) | as_bool }}"
      phone:
        +enabled: "{{ ('phone' in var('fields') | map(attribute='type')) | as_bool }}"
      email:
        +enabled: "{{ ('email' in var('fields') | map(attribute='type')) | as_bool }}"
      identifier:
        +enabled: "{{ ('identifier' in var('fields') | map(attribute='type')) | as_bool }}"
      category:
        +enabled: "{{ ('category' in var('fields') | map(attribute='type')) | as_bool }}"
      number:
        +enabled: "{{ ('number' in var('fields') | map(attribute='type')) | as_bool }}"
      coordinates:
        +enabled: "{{ ('coordinates' in var('fields') | map(attribute='type')) | as_bool }}"
