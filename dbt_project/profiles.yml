# onefold sets these variables from its own connection.
onefold:
  target: "{{ env_var('ONEFOLD_DBT_TARGET', 'postgres') }}"
  outputs:
    postgres:
      type: postgres
      host: "{{ env_var('ONEFOLD_DBT_HOST') }}"
      port: "{{ env_var('ONEFOLD_DBT_PORT') | as_number }}"
      user: "{{ env_var('ONEFOLD_DBT_USER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_PASSWORD') }}"
      dbname: "{{ env_var('ONEFOLD_DBT_DATABASE') }}"
      schema: "{{ env_var('ONEFOLD_DBT_NAME') }}__work"
      threads: "{{ env_var('ONEFOLD_DBT_THREADS') | as_number }}"
    # The session that this process has started. The adapter wants a host, and does not use it.
    spark:
      type: spark
      method: session
      host: unused
      schema: "{{ env_var('ONEFOLD_DBT_NAME') }}__work"
      threads: "{{ env_var('ONEFOLD_DBT_THREADS') | as_number }}"
