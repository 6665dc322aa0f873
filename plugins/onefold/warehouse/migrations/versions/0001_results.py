"""The result tables, and the store of loaded files."""

from alembic import op

revision = "0001"
down_revision = None


def upgrade(results: str, store: str) -> None:
    op.execute(f"""
        create table {results}.runs (
            run_id integer generated always as identity primary key,
            started_by text not null,
            month text,
            results_month text,
            status text not null,
            message text,
            engine text not null,
            work text,
            reading text,
            model_version integer,
            model_chosen boolean not null default false,
            missing_months text[] not null default '{{}}',
            counts jsonb not null default '{{}}',
            seconds jsonb not null default '{{}}',
            accepted_by text,
            accepted_because text,
            started_at timestamptz not null default now(),
            finished_at timestamptz,
            leased_until timestamptz not null default now()
        );

        create table {results}.scores (
            left_source text not null,
            left_id text not null,
            right_source text not null,
            right_id text not null,
            score double precision not null,
            decision text not null,
            decided_by text not null,
            model_decision text not null,
            model_reason text not null,
            model_version integer not null,
            label_id bigint,
            first_seen_month text,
            confirmed_month text,
            death_date date,
            death_place_code text,
            death_act text,
            left_values jsonb not null,
            right_values jsonb not null,
            weights jsonb not null,
            agreement jsonb not null,
            left_record bigint not null,
            right_record bigint not null,
            primary key (left_id, right_id, left_source, right_source)
        );
        create index on {results}.scores (right_id);
        create index on {results}.scores (label_id)
            where label_id is not null or decided_by = 'verdict on a rival';
        create view {results}.matches as select * from {results}.scores where decision in ('match', 'review');
        create view {results}.confirmed_matches as select * from {results}.scores where decision = 'match';

        create table {results}.match_history (
            run_id integer not null,
            month text not null,
            changed_at timestamptz not null default now(),
            left_source text not null,
            left_id text not null,
            right_source text not null,
            right_id text not null,
            previous_decision text not null,
            decision text not null,
            score double precision,
            model_version integer not null,
            reason text not null
        );
        create index on {results}.match_history (left_id);

        create table {results}.labels (
            label_id bigint generated always as identity primary key,
            left_source text not null,
            left_id text not null,
            right_source text not null,
            right_id text not null,
            verdict text not null,
            undoes bigint,
            purpose text not null,
            labelled_by text not null,
            labelled_at timestamptz not null default now(),
            judged_values jsonb not null,
            judged_evidence jsonb not null
        );

        create index on {results}.labels (left_id);

        create table {store}.questions (
            left_source text not null,
            left_id text not null,
            right_source text not null,
            right_id text not null,
            asked_of text not null,
            held_until timestamptz not null,
            purpose text not null,
            judged_values jsonb not null,
            judged_evidence jsonb not null,
            primary key (left_id, right_id, left_source, right_source)
        );

        create table {results}.entities (
            source text collate "C" not null,
            record_id text collate "C" not null,
            entity_id bigint not null,
            confidence real not null,
            cluster bigint not null,
            model_confidence real not null,
            record_values jsonb not null,
            file_month text,
            likeness integer[] not null,
            is_founder boolean not null,
            id_hash bigint not null,
            record_key bigint not null,
            primary key (record_id, source)
        );
        create index on {results}.entities (entity_id);
        create index on {results}.entities (cluster);

        create table {results}.golden_records (
            entity_id bigint primary key,
            records integer not null,
            golden_values jsonb not null,
            origin_sources jsonb not null,
            origin_ids jsonb not null
        );

        create table {results}.entity_history (
            run_id integer not null,
            month text not null,
            changed_at timestamptz not null default now(),
            event text not null,
            previous_id bigint not null,
            entity_id bigint,
            records integer not null,
            reason text not null
        );

        create table {store}.retired_ids (retired_id bigint primary key, entity_id bigint, id_hash bigint);
        create index on {store}.retired_ids (entity_id);
        create view {results}.entity_ids as
            select entity_id as known_id, entity_id from {results}.golden_records
            union all
            select retired_id, entity_id from {store}.retired_ids;

        create table {store}.entity_state (last_id bigint not null, rules jsonb not null);
        insert into {store}.entity_state values (0, '[]');

        create table {results}.searches (
            searched_by text not null,
            searched_at timestamptz not null default now(),
            through text not null,
            identities integer not null
        );

        create table {results}.rejects (
            source text not null,
            file text not null,
            line bigint not null,
            reason text not null,
            text text not null,
            primary key (source, file, line)
        );

        create table {store}.files (
            file_id integer generated always as identity primary key,
            source text not null,
            name text not null,
            member text not null,
            path text generated always as (name || coalesce('/' || nullif(member, ''), '')) stored,
            fingerprint text not null,
            stamp text not null default '',
            headers text[] not null,
            profile jsonb not null default '{{}}',
            in_use boolean not null default false,
            published boolean not null default false,
            loaded_at timestamptz not null default now()
        );

        create table {store}.rejected_lines (
            file_id integer not null references {store}.files on delete cascade,
            line bigint not null,
            reason text not null,
            text text not null
        );

        create table {store}.spark_folders (folder text primary key);
        create table {store}.spark_tables (
            schema text, name text, definition text not null, directory text, bytes bigint,
            primary key (schema, name)
        );

        create table {store}.opposition (side text not null, id_hash bigint not null);

        create table {store}.forgotten_records (
            source text not null,
            id_hash bigint not null,
            suffix text not null,
            id_recipe text not null,
            forgotten_by text not null,
            forgotten_at timestamptz not null default now()
        );
        create table {store}.forgotten_files (
            source text not null,
            name text not null,
            content_digest text not null,
            forgotten_by text not null,
            forgotten_at timestamptz not null default now()
        );

        create table {store}.models (
            version integer primary key,
            status text not null,
            reading text not null,
            fingerprint text not null,
            records bigint[] not null,
            sampled double precision[] not null,
            base integer not null,
            parameters text not null,
            fitted_at timestamptz not null default now()
        );
    """)
