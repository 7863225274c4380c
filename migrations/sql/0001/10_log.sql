-- The head of each campaign. Every append updates it, and so takes its turn.
CREATE TABLE campaigns (
    id text COLLATE "C" PRIMARY KEY,
    -- The log's permanent id, which goes with it to another server.
    log text NOT NULL,
    ruleset text NOT NULL,
    signing_key bytea NOT NULL,
    version integer NOT NULL,
    hash bytea NOT NULL,
    time timestamptz NOT NULL,
    -- The next action's three seeds, and the life of the database in which they were made.
    seeds bytea NOT NULL,
    epoch text NOT NULL,
    -- Goes up with each rebuild, so that every process drops what it has cached.
    generation integer NOT NULL DEFAULT 0,
    projection_version integer NOT NULL
) WITH (fillfactor = 50);

-- Changes on a failover, a point-in-time recovery or a restore from a dump. After any of those,
-- the pending seeds may already have been shown by actions that were lost.
-- IMMUTABLE lets a prepared statement work it out once. That is safe in a statement on
-- `campaigns`: a primary keeps its timeline until it stops, and a new table ends the plan.
CREATE FUNCTION rollbook_epoch() RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (pg_control_system()).system_identifier
        || '/' || left(pg_walfile_name(pg_current_wal_lsn()), 8)
        || '/' || 'campaigns'::regclass::oid;
END $$;

-- Bodies are bytea because they are the very bytes that were hashed; jsonb would rewrite them.
CREATE TABLE actions (
    campaign text COLLATE "C" NOT NULL,
    number integer NOT NULL CHECK (number > 0),
    time timestamptz NOT NULL,
    author text NOT NULL,
    hash bytea NOT NULL,
    commitments bytea NOT NULL,
    table_head bytea NOT NULL,
    author_head bytea NOT NULL,
    gm_head bytea NOT NULL,
    -- Not hashed, and not exported.
    terms text[] NOT NULL,
    idempotency_key text COLLATE "C",
    request_digest bytea,
    PRIMARY KEY (campaign, number)
);

CREATE UNIQUE INDEX actions_by_idempotency_key ON actions (campaign, author, idempotency_key)
    WHERE idempotency_key IS NOT NULL;

CREATE INDEX actions_that_correct ON actions (campaign, number)
    WHERE terms && ARRAY['event:undone', 'event:amended'];

CREATE TABLE events (
    campaign text COLLATE "C" NOT NULL,
    number integer NOT NULL,
    position integer NOT NULL,
    -- 0 for the table, 1 for the author, 2 for the GMs.
    part smallint NOT NULL CHECK (part BETWEEN 0 AND 2),
    -- Copied out of the body: the entity that it changes, and the action that it belongs to when
    -- it is stored in a correction.
    subject text COLLATE "C",
    revises integer,
    body bytea NOT NULL,
    PRIMARY KEY (campaign, number, position)
);

CREATE FUNCTION rollbook_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'The log is append-only: % on % is refused.', TG_OP, TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON actions
    FOR EACH STATEMENT EXECUTE FUNCTION rollbook_refuse();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION rollbook_refuse();
ALTER TABLE actions ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE events ENABLE ALWAYS TRIGGER append_only;

-- For people, in psql.
CREATE VIEW readable_actions AS
SELECT campaign, number, time, author, encode(hash, 'hex') AS hash,
    coalesce(
        convert_from(table_head, 'UTF8')::jsonb -> 'command',
        convert_from(author_head, 'UTF8')::jsonb -> 'command',
        convert_from(gm_head, 'UTF8')::jsonb -> 'command'
    ) AS command
FROM actions;

CREATE VIEW readable_events AS
SELECT campaign, number, position, (ARRAY['table', 'author', 'gm'])[part + 1] AS audience,
    convert_from(body, 'UTF8')::jsonb ->> 'type' AS type,
    convert_from(body, 'UTF8')::jsonb AS body
FROM events;
