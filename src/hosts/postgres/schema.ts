// The cluster's tables, and the functions that change them.
//
// A process has its lease for as long as its row in `processes` exists, and what it owns goes with
// that row. A commit locks the row first, so nothing can change hands while a commit is under way.

export const SCHEMA_VERSION = 1;

const TABLES = `
  -- IF NOT EXISTS would need the right to make one, which a role that was given the schema may lack.
  DO $$ BEGIN IF to_regnamespace('rollroom') IS NULL THEN CREATE SCHEMA rollroom; END IF; END $$;
  CREATE TABLE rollroom.schema (version integer NOT NULL);
  INSERT INTO rollroom.schema VALUES (${SCHEMA_VERSION});

  CREATE TABLE rollroom.processes (
    id uuid PRIMARY KEY,
    expires_at timestamptz NOT NULL,
    last_commit bigint NOT NULL DEFAULT 0,
    profile jsonb NOT NULL,
    status jsonb NOT NULL
  );

  -- A row for each room, queue and share of the limits that a process has in memory.
  CREATE TABLE rollroom.owners (
    name text COLLATE "C" PRIMARY KEY,
    process uuid NOT NULL REFERENCES rollroom.processes ON DELETE CASCADE,
    epoch bigint GENERATED ALWAYS AS IDENTITY
  );
  CREATE INDEX ON rollroom.owners (process);

  CREATE TABLE rollroom.rooms (
    id text COLLATE "C" PRIMARY KEY,
    version bigint,
    region text,
    alarm_ms float8 NOT NULL,
    unplayed_since_ms float8,
    user_keys text[] NOT NULL,
    bytes bigint NOT NULL
  );
  CREATE INDEX ON rollroom.rooms (alarm_ms);
  CREATE INDEX ON rollroom.rooms (unplayed_since_ms) WHERE unplayed_since_ms IS NOT NULL;
  CREATE INDEX ON rollroom.rooms USING gin (user_keys) WHERE user_keys <> '{}';

  -- Free space in each page lets the rows that change ten times a second stay out of the index.
  CREATE TABLE rollroom.rows (
    name text COLLATE "C",
    key text COLLATE "C",
    value bytea NOT NULL,
    PRIMARY KEY (name, key)
  ) WITH (fillfactor = 70);
  ALTER TABLE rollroom.rows ALTER value SET STORAGE EXTERNAL;

  CREATE TABLE rollroom.totals (rooms bigint NOT NULL, bytes bigint NOT NULL, at timestamptz NOT NULL);
  INSERT INTO rollroom.totals VALUES (0, 0, '-infinity');

  CREATE VIEW rollroom.members AS SELECT id, profile || status AS member FROM rollroom.processes;
`;

/** `c` has the commit but for its rows' values, which are stretches of `data`. */
const COMMIT = `
  CREATE FUNCTION rollroom.commit(me uuid, c jsonb, data bytea) RETURNS jsonb LANGUAGE plpgsql AS $$
  DECLARE
    number bigint := c->'number';
    last bigint;
  BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
      PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    SELECT last_commit INTO last FROM rollroom.processes
      WHERE id = me AND expires_at > clock_timestamp() FOR NO KEY UPDATE;
    IF NOT FOUND OR last > number THEN RETURN NULL; END IF;

    IF last < number THEN
      IF EXISTS (
        SELECT FROM jsonb_each(c->'epochs') mine WHERE mine.value::bigint IS DISTINCT FROM
          (SELECT epoch FROM rollroom.owners WHERE name = mine.key AND process = me)
      ) THEN RETURN NULL; END IF;

      -- In the order that make_space has too, and before any release, so that no two wait for each other.
      IF c ? 'claims' THEN
        INSERT INTO rollroom.owners (name, process)
          SELECT it, me FROM jsonb_array_elements_text(c->'claims') it
          ORDER BY it COLLATE "C" ON CONFLICT DO NOTHING;
      END IF;
      IF c ? 'erased' THEN
        DELETE FROM rollroom.rows WHERE name = ANY (ARRAY(SELECT jsonb_array_elements_text(c->'erased')));
        DELETE FROM rollroom.rooms WHERE id = ANY (ARRAY(SELECT jsonb_array_elements_text(c->'erased')));
      END IF;
      IF c ? 'deleted' THEN
        DELETE FROM rollroom.rows USING jsonb_array_elements(c->'deleted') it
          WHERE name = it->>0 AND key = it->>1;
      END IF;
      IF c ? 'rows' THEN
        INSERT INTO rollroom.rows
          SELECT it->>0, it->>1, substring(data FROM (it->2)::int + 1 FOR (it->3)::int)
          FROM jsonb_array_elements(c->'rows') it
          ON CONFLICT (name, key) DO UPDATE SET value = excluded.value;
      END IF;
      IF c ? 'records' THEN
        INSERT INTO rollroom.rooms
          SELECT it.*, (SELECT coalesce(sum(octet_length(value)), 0) FROM rollroom.rows WHERE name = it.id)
          FROM jsonb_to_recordset(c->'records') it (
            id text, version bigint, region text, "alarmMs" float8, "unplayedSinceMs" float8, "userKeys" text[]
          )
          ON CONFLICT (id) DO UPDATE SET (version, region, alarm_ms, unplayed_since_ms, user_keys, bytes) = (
            excluded.version, excluded.region, excluded.alarm_ms, excluded.unplayed_since_ms,
            excluded.user_keys, excluded.bytes
          );
      END IF;
      IF c ? 'released' THEN
        DELETE FROM rollroom.owners WHERE name = ANY (ARRAY(SELECT jsonb_array_elements_text(c->'released')));
      END IF;
    END IF;

    UPDATE rollroom.processes SET last_commit = number, status = c->'status',
      expires_at = clock_timestamp() + (c->'leaseMs')::int * interval '1 ms' WHERE id = me;
    IF NOT c ? 'claims' THEN RETURN '[]'; END IF;
    RETURN (
      SELECT coalesce(jsonb_agg(jsonb_build_array(name, epoch)), '[]') FROM rollroom.owners
      WHERE process = me AND name = ANY (ARRAY(SELECT jsonb_array_elements_text(c->'claims')))
    );
  END $$;
`;

const FIND = `
  -- A locked row is that of a commit under way, or one that another process is deleting.
  CREATE FUNCTION rollroom.end_expired_leases() RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    DELETE FROM rollroom.processes WHERE id IN (
      SELECT id FROM rollroom.processes WHERE expires_at <= clock_timestamp() FOR UPDATE SKIP LOCKED
    );
  END $$;

  CREATE FUNCTION rollroom.find(wanted text) RETURNS jsonb LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM rollroom.end_expired_leases();
    RETURN (
      SELECT jsonb_build_object(
        'owner', owner,
        'room', (SELECT jsonb_build_object('version', version, 'region', region) FROM rollroom.rooms WHERE id = wanted),
        'members', (SELECT coalesce(jsonb_agg(member), '[]') FROM rollroom.members WHERE owner IS NULL)
      ) FROM (
        SELECT (SELECT member FROM rollroom.owners JOIN rollroom.members ON id = process WHERE name = wanted) AS owner
      ) it
    );
  END $$;
`;

/** Whichever process comes first does the upkeep, every five seconds. */
const SURVEY = `
  -- Deletes the oldest rooms that no one has played in, while space is nearly used up.
  CREATE FUNCTION rollroom.make_space(now_ms float8, limits jsonb) RETURNS text[] LANGUAGE plpgsql AS $$
  DECLARE
    excess record;
    taken text[];
    holder uuid := gen_random_uuid();
  BEGIN
    SELECT count(*) - 0.95 * (limits->'rooms')::numeric AS rooms,
      greatest(
        sum(bytes) - 0.95 * (limits->'bytes')::numeric,
        sum(bytes) FILTER (WHERE unplayed_since_ms IS NOT NULL) - (limits->'unplayedBytes')::numeric
      ) AS bytes INTO excess FROM rollroom.rooms;
    IF excess.rooms <= 0 AND coalesce(excess.bytes, 0) <= 0 THEN RETURN '{}'; END IF;

    -- They are claimed like any other, so that none is deleted under a process that is loading it.
    INSERT INTO rollroom.processes VALUES (holder, now(), 0, '{}', '{}');
    INSERT INTO rollroom.owners (name, process)
      SELECT id, holder FROM (
        SELECT id, count(*) OVER older - 1 AS rooms_before, sum(bytes) OVER older - bytes AS bytes_before
        FROM rollroom.rooms WHERE unplayed_since_ms < now_ms - 60000
          AND NOT EXISTS (SELECT FROM rollroom.owners WHERE name = id)
        WINDOW older AS (ORDER BY unplayed_since_ms ROWS UNBOUNDED PRECEDING)
        ORDER BY unplayed_since_ms LIMIT 1000
      ) it WHERE rooms_before < excess.rooms OR bytes_before < excess.bytes
      ORDER BY id ON CONFLICT DO NOTHING;
    WITH gone AS (
      DELETE FROM rollroom.rooms WHERE unplayed_since_ms IS NOT NULL
        AND id IN (SELECT name FROM rollroom.owners WHERE process = holder) RETURNING id
    ) SELECT coalesce(array_agg(id), '{}') INTO taken FROM gone;
    DELETE FROM rollroom.rows WHERE name = ANY (taken);
    DELETE FROM rollroom.processes WHERE id = holder;
    RETURN taken;
  END $$;

  CREATE FUNCTION rollroom.survey(now_ms float8, limits jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
  DECLARE
    gave_way text[] := '{}';
  BEGIN
    PERFORM FROM rollroom.totals WHERE at NOT BETWEEN now() - interval '5 s' AND now() + interval '5 s'
      FOR UPDATE SKIP LOCKED;
    IF FOUND THEN
      gave_way := rollroom.make_space(now_ms, limits);
      UPDATE rollroom.totals SET (rooms, bytes, at) =
        (SELECT count(*), coalesce(sum(bytes), 0), now() FROM rollroom.rooms);
      -- A queue has a row for each of its rooms. Those of a version that no process runs stay behind.
      DELETE FROM rollroom.rows WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM rollroom.rows it WHERE name >= 'queue/' AND name < 'queue0'
          AND NOT EXISTS (SELECT FROM rollroom.owners WHERE owners.name = it.name)
          AND NOT EXISTS (SELECT FROM rollroom.rooms WHERE id = key) FOR UPDATE SKIP LOCKED
      ));
    END IF;
    -- After the upkeep, which may wait for a commit that would otherwise be waiting for this.
    PERFORM rollroom.end_expired_leases();
    RETURN jsonb_build_object(
      'members', (SELECT coalesce(jsonb_agg(member), '[]') FROM rollroom.members),
      'due', (
        SELECT coalesce(jsonb_agg(it), '[]') FROM (
          SELECT id, version, region FROM rollroom.rooms WHERE alarm_ms <= now_ms
            AND NOT EXISTS (SELECT FROM rollroom.owners WHERE name = id) ORDER BY alarm_ms LIMIT 50
        ) it
      ),
      'totals', (
        SELECT jsonb_build_object('rooms', rooms, 'bytes', bytes, 'atMs', extract(epoch FROM at) * 1000)
        FROM rollroom.totals WHERE isfinite(at)
      ),
      'gaveWay', gave_way
    );
  END $$;
`;

export const SCHEMA = TABLES + COMMIT + FIND + SURVEY;
