name: onefold
profile: onefold
config-version: 2

# The variables `fields`, `signatures`, `counts` and `sides` are derived from a configuration:
# run dbt through `onefold dbt CONFIG ...`.

flags:
  send_anonymous_usage_stats: false

models:
  onefold:
    +materialized: table
    # Work tables can be rebuilt, so they skip the write-ahead log.
    +unlogged: true
    +post-hook: "{{ gather_statistics() }}"
