# The services of `onefold up`, in containers. docs/services.md lists the variables.
name: onefold

x-onefold: &onefold
  build: .
  init: true
  restart: unless-stopped
  environment:
    ONEFOLD_CONFIGS: ${ONEFOLD_CONFIGS:?name the configurations, as /data/linkage.yml}
    ONEFOLD_DATABASE_URL: &postgres postgresql://onefold:${POSTGRES_PASSWORD:?choose a password}@postgres:5432/onefold
    ONEFOLD_METADATA_SERVER: *postgres
    ONEFOLD_SECRET: ${ONEFOLD_SECRET:?choose a long random text}
    ONEFOLD_AIRFLOW_PASSWORD: ${ONEFOLD_AIRFLOW_PASSWORD:?choose a password}
    ONEFOLD_MLFLOW_PASSWORD: ${ONEFOLD_MLFLOW_PASSWORD:?choose a password of 12 characters or more}
    ONEFOLD_ANALYST_PASSWORD: ${ONEFOLD_ANALYST_PASSWORD:?choose a password}
    ONEFOLD_LISTEN: 0.0.0.0 # within the containers' own network
    ONEFOLD_AIRFLOW_HOST: api-server
  volumes:
    - home:/var/lib/onefold
    - ${ONEFOLD_DATA:?name the folder of the configurations and their files}:/data

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 2m

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb # for parallel joins
    # Statements and details can quote personal data.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_min_messages=fatal, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: onefold
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
      POSTGRES_INITDB_ARGS: --auth=scram-sha-256 --locale=C.UTF-8 --lc-collate=C --encoding=UTF8
    ports: ["127.0.0.1:${ONEFOLD_POSTGRES_PORT:-5433}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      # Over TCP, since the server that sets up a new volume listens on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=onefold]

  prepare:
    <<: *onefold
    command: [serve, prepare]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  mlflow:
    <<: *onefold
    command: [serve, mlflow]
    ports: ["127.0.0.1:${ONEFOLD_MLFLOW_PORT:-5000}:5000"]
    healthcheck:
      <<: *health
      test: [CMD, onefold, serve, mlflow, --check]

  api-server:
    <<: *onefold
    command: [serve, api-server]
    ports: ["127.0.0.1:${ONEFOLD_AIRFLOW_PORT:-8080}:8080"]
    depends_on:
      prepare: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, onefold, serve, api-server, --check]

  scheduler:
    <<: *onefold
    command: [serve, scheduler]
    depends_on:
      api-server: {condition: service_healthy}
      mlflow: {condition: service_healthy} # it creates the store that runs write to
    healthcheck:
      <<: *health
      test: [CMD, onefold, serve, scheduler, --check]

  dag-processor:
    <<: *onefold
    command: [serve, dag-processor]
    depends_on:
      api-server: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, onefold, serve, dag-processor, --check]

volumes:
  home:
  postgres:
