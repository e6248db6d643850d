--
-- PostgreSQL database dump
--

\restrict cgdnJgZM9TmfofIUuGt7fGnPrzN50qVNcm7tRLaBZualKobqBr1C0RnlW2BbCx9

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: rollroom; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA rollroom;


--
-- Name: commit(uuid, jsonb, bytea); Type: FUNCTION; Schema: rollroom; Owner: -
--

CREATE FUNCTION rollroom.commit(me uuid, c jsonb, data bytea) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: end_expired_leases(); Type: FUNCTION; Schema: rollroom; Owner: -
--

CREATE FUNCTION rollroom.end_expired_leases() RETURNS void
    LANGUAGE plpgsql
    AS $$
  BEGIN
    DELETE FROM rollroom.processes WHERE id IN (
      SELECT id FROM rollroom.processes WHERE expires_at <= clock_timestamp() FOR UPDATE SKIP LOCKED
    );
  END $$;


--
-- Name: find(text); Type: FUNCTION; Schema: rollroom; Owner: -
--

CREATE FUNCTION rollroom.find(wanted text) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: make_space(double precision, jsonb); Type: FUNCTION; Schema: rollroom; Owner: -
--

CREATE FUNCTION rollroom.make_space(now_ms double precision, limits jsonb) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: survey(double precision, jsonb); Type: FUNCTION; Schema: rollroom; Owner: -
--

CREATE FUNCTION rollroom.survey(now_ms double precision, limits jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: processes; Type: TABLE; Schema: rollroom; Owner: -
--

CREATE TABLE rollroom.processes (
    id uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    last_commit bigint DEFAULT 0 NOT NULL,
    profile jsonb NOT NULL,
    status jsonb NOT NULL
);


--
-- Name: members; Type: VIEW; Schema: rollroom; Owner: -
--

CREATE VIEW rollroom.members AS
 SELECT processes.id,
    (processes.profile || processes.status) AS member
   FROM rollroom.processes;


--
-- Name: owners; Type: TABLE; Schema: rollroom; Owner: -
--

CREATE TABLE rollroom.owners (
    name text NOT NULL COLLATE pg_catalog."C",
    process uuid NOT NULL,
    epoch bigint NOT NULL
);


--
-- Name: owners_epoch_seq; Type: SEQUENCE; Schema: rollroom; Owner: -
--

ALTER TABLE rollroom.owners ALTER COLUMN epoch ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rollroom.owners_epoch_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: rooms; Type: TABLE; Schema: rollroom; Owner: -
--

CREATE TABLE rollroom.rooms (
    id text NOT NULL COLLATE pg_catalog."C",
    version bigint,
    region text,
    alarm_ms double precision NOT NULL,
    unplayed_since_ms double precision,
    user_keys text[] NOT NULL,
    bytes bigint NOT NULL
);


--
-- Name: rows; Type: TABLE; Schema: rollroom; Owner: -
--

CREATE TABLE rollroom.rows (
    name text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    value bytea NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE ONLY rollroom.rows ALTER COLUMN value SET STORAGE EXTERNAL;


--
-- Name: schema; Type: TABLE; Schema: rollroom; Owner: -
--

CREATE TABLE rollroom.schema (
    version integer NOT NULL
);


--
-- Name: totals; Type: TABLE; Schema: rollroom; Owner: -
--

CREATE TABLE rollroom.totals (
    rooms bigint NOT NULL,
    bytes bigint NOT NULL,
    at timestamp with time zone NOT NULL
);


--
-- Data for Name: owners; Type: TABLE DATA; Schema: rollroom; Owner: -
--

COPY rollroom.owners (name, process, epoch) FROM stdin;
café 🚀	20fcc950-6c8b-40ee-94c5-f51f2f47d8dc	1
\.


--
-- Data for Name: processes; Type: TABLE DATA; Schema: rollroom; Owner: -
--

COPY rollroom.processes (id, expires_at, last_commit, profile, status) FROM stdin;
20fcc950-6c8b-40ee-94c5-f51f2f47d8dc	2027-01-01 00:48:50.408858+00	87	{"id": "20fcc950-6c8b-40ee-94c5-f51f2f47d8dc", "game": "kept", "proof": "bc9b8672-da81-4b5d-ae49-1fcfef5fa149", "address": "127.0.0.1:36189", "maxRooms": 1000, "password": "dbe1b17e-9439-402d-9e3c-481cfff89fec", "versions": [1]}	{"full": false, "load": 3, "draining": false}
\.


--
-- Data for Name: rooms; Type: TABLE DATA; Schema: rollroom; Owner: -
--

COPY rollroom.rooms (id, version, region, alarm_ms, unplayed_since_ms, user_keys, bytes) FROM stdin;
café 🚀	1	\N	4952364491772.346	\N	{}	665
\.


--
-- Data for Name: rows; Type: TABLE DATA; Schema: rollroom; Owner: -
--

COPY rollroom.rows (name, key, value) FROM stdin;
café 🚀	origin:0/0	\\xee8e9262022783a46e616d65a46b657074a473656564a137a77061796c6f6164ac7b226d6170223a22c3a9227d
café 🚀	origin:1/0	\\xee8e9262022783a46e616d65a46b657074a473656564a137a77061796c6f6164ac7b226d6170223a22c3a9227d
café 🚀	tape:0	\\x35ecbd5202d10183a26964cb427a2ceb7f3fc589a56c6162656c85a86964656e7469747984aa73696d756c6174696f6e01a46e616d65a46b657074a776657273696f6e01ab66696e6765727072696e74a83734303033313066a87469636b526174653ca565706f636801a56672616d6500a461744d73cf000001a2ceb7f3fca56279746573c451008a6576323c6b239200de062c2bbfa29400000b0004036d6170056e6f69736507706c617965727304686561700701e90104000e00400468656170150105636f696e730100000105776f72746803753136
café 🚀	snapshot:1/0	\\x1734a4e002880285aa67656e65726174696f6e01a461744d73cb427a2ceb7f3fc589a86964656e7469747984aa73696d756c6174696f6e01a46e616d65a46b657074a776657273696f6e01ab66696e6765727072696e74a83734303033313066a56279746573c451008a6576323c6b239200de062c2bbfa29400000b0004036d6170056e6f69736507706c617965727304686561700701e90104000e00400468656170150105636f696e730100000105776f72746803753136a97265636f7264696e6786a26964cb427a2ceb7f3fc589a5737765707400a3656e6401a667726f7570739183a3726f7700a56672616d6500a56279746573ccd8a565706f636801ab7365676d656e74456e6473cd0e10
café 🚀	log:1:0/0	\\xe4f405d7024384aa67656e65726174696f6e01a461744d73cb427a2ceb7f428466a5616674657200a56279746573c41911ad63699a0100010e7b226e616d65223a22416461227d0000
café 🚀	log:1:1/0	\\xdad4573a024484aa67656e65726174696f6e01a461744d73cb427a2ceb7f438ee7a5616674657201a56279746573c41a113ac106140101020f7b226e616d65223a225a6fc3ab227d0000
café 🚀	log:1:2/0	\\x4303ded1024484aa67656e65726174696f6e01a461744d73cb427a2ceb7f448cfca5616674657202a56279746573c41a11aa2ee3af0102030f7b226e616d65223a22476f6e65227d0000
café 🚀	event:0/0	\\x4bfb3fd3023987a56f7264657201a4736c6f7400a56672616d6504a574696d6564c2a36b6579a56669727374a46e616d65a467696674a46a736f6ea3353030
café 🚀	log:1:3/0	\\x9f5b6d45024784aa67656e65726174696f6e01a461744d73cb427a2ceb7f47b110a5616674657203a56279746573c41d49f77f2d470102010003353030037784e51e0100010221ae6fb7630102
café 🚀	meta:0/0	\\x1fc13e9c02d10185a87265766973696f6e05a565706f636801a66e657874496404a573656174739285a2696401a4736c6f7400a46a736f6eae7b226e616d65223a22416461227da6736563726574d9206234343332376162643663366136613431653032653833306336373562663636ab6177617953696e63654d73c085a2696402a4736c6f7401a46a736f6eaf7b226e616d65223a225a6fc3ab227da6736563726574d9203930393936653264303837376539643737353561333166623863343165323833ab6177617953696e63654d73c0a3656e64c0
café 🚀	meta:1/0	\\x1fc13e9c02d10185a87265766973696f6e05a565706f636801a66e657874496404a573656174739285a2696401a4736c6f7400a46a736f6eae7b226e616d65223a22416461227da6736563726574d9206234343332376162643663366136613431653032653833306336373562663636ab6177617953696e63654d73c085a2696402a4736c6f7401a46a736f6eaf7b226e616d65223a225a6fc3ab227da6736563726574d9203930393936653264303837376539643737353561333166623863343165323833ab6177617953696e63654d73c0a3656e64c0
café 🚀	open:0	\\x0202f4038ba45481eb2c7a42003201ad3847cd0108862a2d0100019ed201d7419a2b01131cee48011a0ac28e01a938be200128be950b01a2a9feef01417db8e3
café 🚀	log:1:4/0	\\x8f0280f302e80184aa67656e65726174696f6e01a461744d73cb427a2ceb7f6f3357a5616674657206a56279746573c4be01c8deb24401bd71f7ae0105aaced501b017319201c892af8f016f13cb9201b6f0178701ff5e60a40138a58e8a01523304d001c3d92efe0151209031010c37a8ab017810938301bd6fbbc30128d6348f017aceda2e01a5a249d501a8de4d250111e2bebb015eb63ac3011087cc2c01fb63e45e0128e87fe901463c995401958b983901ad53c74401728945a301b7a3ee9e013cf745fb01a8f7fa2e01dfd8b6450147538786013eb4527301344a69790192385726017df3472c01cf7a95ce
café 🚀	log:1:5/0	\\x8b9585f7028b0284aa67656e65726174696f6e01a461744d73cb427a2ceb7f9e13efa561667465722ca56279746573c4e1015d9186df01100200ef01901ecad101c0ea3e3801ae79ad550151f42d2101fd6f214001bac45f49017574c4590139cb8753014de13dbd01396522ac01accc9ae80104c040770184fa55c10157d46d0501bc6acc4301e37c5fdc0114eae3c2019ceb289801d05ac24b01afa2a765010d4f7feb01c27c044a01a184612001a7cd4c0e012dcb1f520155baa6ee01d839fbba011dedca3401b9a4f2d10177b22956010e35b93e0136fdbc7e01f3ecef9b0108908e5001e9fd4da701b29c8f54015a1e63cb0132135d1f013ef961e9011f05f63101f65dc0e7014146069901a7779528
café 🚀	log:1:6/0	\\xc8d0859a028b0284aa67656e65726174696f6e01a461744d73cb427a2ceb7fccfa63a5616674657259a56279746573c4e101a90d825a019007905d01a4187495011a39498801a31fa44b01df70ecaf017be96db20144cef63a01ec721801012dd41f9601783b537b01f3d3637201cb3d4c120168a3eed201c88c936a01721fe5c501f63be0890182950a1e0103fbfdac01ef42f54701bd23204e01be9f1d95010ce9a0b801e6c2a81d01415fe16001d75ccc9001c9261ff7013c74425b014062d21d01996067ea0184e0a8c7015b1f3e84016758c99301d2dae24201e25924a7016f2db05f01d462411301d6d7554601aa3404d501a14e159f0124f45ffa0164f46a08019a24772001e2ddd0d8013000197a
café 🚀	log:1:7/0	\\xc69015da02910284aa67656e65726174696f6e01a461744d73cb427a2ceb7ffcee4aa56166746572cc86a56279746573c4e601780b06ce01b576bbb101044da0be01c988a7de0159128ad701f1df3f4601ab8ad6a701346b73ea01a92dc2f301f6c5b1b701b18f34bf018e260a3c0130471ba801d85146a701f77de32201799b3e3d019bcbf931011dac90d80180091a6d01689feb0d01157b2d46017b3abcef01cc04eae201c4b72c3f01eaeb8c9b01f77fb24101688c6a71018cf11d1b01f9e6bc9601a0b9da050118de2d790196c9d2520182273166018bc3bf2501f49cec4501589a828d01b793647b01104881a201281d552401d6a5fa020172e9369301ce4b160d01a32fa26101dd0d9b69019ded6e26018a6a3fc6
café 🚀	log:1:8/0	\\xd9dddd03028c0284aa67656e65726174696f6e01a461744d73cb427a2ceb802be5a5a56166746572ccb4a56279746573c4e10124350a0301119ea2b1019cb742120166f10c6301a971e39e01bf15473e01c6adfb2b0175754dd3013c11320901d9ace3eb0192b442290142126f5d01de86434a01debe99ba019641a84901845929840159592b0801f2aab86d0196e1444e01f21f93f501e625635401b371bf0d018375197b017429add00143266f59016d5b7869011d31f05c0158b56ac601e6b309ce0171e410f4012fd2bbde0141689c8401d5e6e8d7018e71cb7301d234f56f0131ad94810149007350014ed8b6ea015a72f72f015907083801dd9d580301b0972e7601cfd5316301e3163dec012dc1def9
café 🚀	log:1:9/0	\\x390ea42102910284aa67656e65726174696f6e01a461744d73cb427a2ceb805bbd65a56166746572cce1a56279746573c4e60193e5d92c015f450007014738980001bc35450c012f6b1652016adb8a060131826d01013adbce6d01891adfd60142380fd601f6d12e7201d4fc9aa501ce28e8eb01e299a7dd01bddf2fba016e9dcc580100b3063b01beab54970176c0d3cc01dbea259201c07ac8cf0105e76ded01c1154cbe01a4bddd75013cc12bc6013392763c019db3f62d016511b6b401a2bdcb6f018444b648015ab950c7014fa611fd01562921a201303cca1001778095d4016f66ccbc01f382aa9d0194a1b63501050ca53101f82941c20152ed71ef01603a2d90014d964b3701f988def9012d3b2f300138b93a3b
café 🚀	log:1:10/0	\\xc82bdd7302920284aa67656e65726174696f6e01a461744d73cb427a2ceb808b9322a56166746572cd010fa56279746573c4e601449d252001afa6b20701e1d649bf0166b87eab013e579d4f01c3a50bcf01c63c78c501a16f70070110906c200182d53b97017da63f2a0107069bb40187601230011314337d017f079068018b73945b0136e80dcc01912d88ed0112ccb96901b75c44c501e23254ca0146cef36b0165020a4401216abe3801eb8ec0f301b5de076101de3dd1d901083f3e190130990ed001b6eb5c60013ddd32130181b6d34d013e9fc7b90198a96cd2011a075af601e9fa0ace01ba5fb53501ee1f5f9601512996280170d9f80d01ae7cb89201d423a22c01d2f99f70015cbea3d20172bfefec014c4979c7
café 🚀	tape:1	\\x8768448402a10d84a26964cb427a2ceb7f3fc589a565706f636801a5616674657200a56279746573c5067d11ad63699a0100010e7b226e616d65223a22416461227d0000113ac106140101020f7b226e616d65223a225a6fc3ab227d000011aa2ee3af0102030f7b226e616d65223a22476f6e65227d000049f77f2d470102010003353030037784e51e0100010221ae6fb763010201c8deb24401bd71f7ae0105aaced501b017319201c892af8f016f13cb9201b6f0178701ff5e60a40138a58e8a01523304d001c3d92efe0151209031010c37a8ab017810938301bd6fbbc30128d6348f017aceda2e01a5a249d501a8de4d250111e2bebb015eb63ac3011087cc2c01fb63e45e0128e87fe901463c995401958b983901ad53c74401728945a301b7a3ee9e013cf745fb01a8f7fa2e01dfd8b6450147538786013eb4527301344a69790192385726017df3472c01cf7a95ce015d9186df01100200ef01901ecad101c0ea3e3801ae79ad550151f42d2101fd6f214001bac45f49017574c4590139cb8753014de13dbd01396522ac01accc9ae80104c040770184fa55c10157d46d0501bc6acc4301e37c5fdc0114eae3c2019ceb289801d05ac24b01afa2a765010d4f7feb01c27c044a01a184612001a7cd4c0e012dcb1f520155baa6ee01d839fbba011dedca3401b9a4f2d10177b22956010e35b93e0136fdbc7e01f3ecef9b0108908e5001e9fd4da701b29c8f54015a1e63cb0132135d1f013ef961e9011f05f63101f65dc0e7014146069901a777952801a90d825a019007905d01a4187495011a39498801a31fa44b01df70ecaf017be96db20144cef63a01ec721801012dd41f9601783b537b01f3d3637201cb3d4c120168a3eed201c88c936a01721fe5c501f63be0890182950a1e0103fbfdac01ef42f54701bd23204e01be9f1d95010ce9a0b801e6c2a81d01415fe16001d75ccc9001c9261ff7013c74425b014062d21d01996067ea0184e0a8c7015b1f3e84016758c99301d2dae24201e25924a7016f2db05f01d462411301d6d7554601aa3404d501a14e159f0124f45ffa0164f46a08019a24772001e2ddd0d8013000197a01780b06ce01b576bbb101044da0be01c988a7de0159128ad701f1df3f4601ab8ad6a701346b73ea01a92dc2f301f6c5b1b701b18f34bf018e260a3c0130471ba801d85146a701f77de32201799b3e3d019bcbf931011dac90d80180091a6d01689feb0d01157b2d46017b3abcef01cc04eae201c4b72c3f01eaeb8c9b01f77fb24101688c6a71018cf11d1b01f9e6bc9601a0b9da050118de2d790196c9d2520182273166018bc3bf2501f49cec4501589a828d01b793647b01104881a201281d552401d6a5fa020172e9369301ce4b160d01a32fa26101dd0d9b69019ded6e26018a6a3fc60124350a0301119ea2b1019cb742120166f10c6301a971e39e01bf15473e01c6adfb2b0175754dd3013c11320901d9ace3eb0192b442290142126f5d01de86434a01debe99ba019641a84901845929840159592b0801f2aab86d0196e1444e01f21f93f501e625635401b371bf0d018375197b017429add00143266f59016d5b7869011d31f05c0158b56ac601e6b309ce0171e410f4012fd2bbde0141689c8401d5e6e8d7018e71cb7301d234f56f0131ad94810149007350014ed8b6ea015a72f72f015907083801dd9d580301b0972e7601cfd5316301e3163dec012dc1def90193e5d92c015f450007014738980001bc35450c012f6b1652016adb8a060131826d01013adbce6d01891adfd60142380fd601f6d12e7201d4fc9aa501ce28e8eb01e299a7dd01bddf2fba016e9dcc580100b3063b01beab54970176c0d3cc01dbea259201c07ac8cf0105e76ded01c1154cbe01a4bddd75013cc12bc6013392763c019db3f62d016511b6b401a2bdcb6f018444b648015ab950c7014fa611fd01562921a201303cca1001778095d4016f66ccbc01f382aa9d0194a1b63501050ca53101f82941c20152ed71ef01603a2d90014d964b3701f988def9012d3b2f300138b93a3b01449d252001afa6b20701e1d649bf0166b87eab013e579d4f01c3a50bcf01c63c78c501a16f70070110906c200182d53b97017da63f2a0107069bb40187601230011314337d017f079068018b73945b0136e80dcc01912d88ed0112ccb96901b75c44c501e23254ca0146cef36b0165020a4401216abe3801eb8ec0f301b5de076101de3dd1d901083f3e190130990ed001b6eb5c60013ddd32130181b6d34d013e9fc7b90198a96cd2011a075af601e9fa0ace01ba5fb53501ee1f5f9601512996280170d9f80d01ae7cb89201d423a22c01d2f99f70015cbea3d20172bfefec014c4979c7
café 🚀	snapshot:0/0	\\xb6a2726502eb0285aa67656e65726174696f6e02a461744d73cb427a2ceb808b9322a86964656e7469747984aa73696d756c6174696f6e01a46e616d65a46b657074a776657273696f6e01ab66696e6765727072696e74a83734303033313066a56279746573c4b3bd02caf4442363e77a3369038fb4a6b10770000200010e7b226e616d65223a22416461227d000001010001020f7b226e616d65223a225a6fc3ab227d00000101000b0004036d6170056e6f69736507706c617965727304686561700701e901053b63e86aef2cee3f0e0204020b0102046e616d6505636f756e740703416461040204040b0107035a6feb0104004004686561701f0105636f696e7301010800000000000030410105776f72746803753136f401a97265636f7264696e6786a26964cb427a2ceb7f3fc589a5737765707400a3656e6402a667726f7570739183a3726f7700a56672616d6500a56279746573cd0780a565706f636801ab7365676d656e74456e6473cd0e10
café 🚀	log:0:0/0	\\xcadfdfd4028d0284aa67656e65726174696f6e02a461744d73cb427a2ceb80ba7965a56166746572cd013da56279746573c4e10112735c3d019bb9e8e10118449162011b763cd10124b9bfc101b23a1df50105c4be7d013c57e36b01f69e20700173c0ebff01127cd587016d11ce9001f62d3e12012e783393014e9b31ee01c0841da801c0c62ceb01a78b88fb01d5e5e62001444049cb01be65952401a4c9993201f607174501764ff1750184035a4d012f479fe601196da6480194d99a18013735b46401b1d0d85d018bb90d970134dd9f0c01869e98df01b59959bd01384b667901fdb6192101f21375a4012cd9238a01ea72862801094dd17f0170f31b75016749fd180166fa2b2201ac68cf6201f9f9edbe
café 🚀	log:0:1/0	\\x94245c5702920284aa67656e65726174696f6e02a461744d73cb427a2ceb80ea84e4a56166746572cd016aa56279746573c4e6015c6e7985015a3ac891013cc67a32015d5a0783012ea5804d0178f4c16701f4e3bb73019759946801da1dfef801fff0948001f2fdd6ed01c0cc108b01e382afc3010cfd66fe01962968ad01e0dd7b3101d8e5ca930141d3a0e5015bb4975501f40081f101b6c4fbdb01ac63b4e6012bae61d701dfe5ea9a01098e668d017741a8da0107fc12bc018c0a82e1018ca0bfce01cf3d2f2d0133e562fb01486aec05015c509df9015867da9801a890381801e84d4054014fb7192b01bbc20043017086badf0101c6a12e01d2ca01f201e8ce5c72013694358a01b0bc195701978e916701ab264454
café 🚀	log:0:2/0	\\x89bc83a402920284aa67656e65726174696f6e02a461744d73cb427a2ceb811a84e8a56166746572cd0198a56279746573c4e601e9f6daa80168ddf95101501a92da01fa48e295013606f63b01cbde3b2f01606f71890197ea140401d80ff948014a947d820181847e6c01f36f481901f07a6cf10197171e0001bc973fb501866be0f8019808086101b33b1f2301cdc4203f01f78c808301532596000156f209580197cacd9501042bce0e017adab02001b0e4251a01dfbaf3c9012b764bb401c29a8e2d019a51777501b1cdc5d3013f5f7fe30127d7a63001a8dd7f4b01020708c101a3a67747011b61c251016156d5550100c452e2011215a7c2011886d1fd01cc7ac2eb01083fa960015c80e48c01c2c3523501e65f54f7
café 🚀	log:0:3/0	\\x29543f4502920284aa67656e65726174696f6e02a461744d73cb427a2ceb814a409aa56166746572cd01c6a56279746573c4e601e509146101e1a970ec011bf1388f011460607e01590d235f01c1d1cdcb01946d9cff011647596801b8a1912e01fa5e9ffd011fe1a1fd01ce431246013fd9963e01de1d405c01406c72c501a354dd55011a832eec014e64422d0167b602e001aeab33f401f801a44b0138cc0bcc018fa837d001d80ee12401386da72a01af337e8f01decf40d8015ee3970901e3b5331101b440109c013543a564016dd5c57701b61f3c9c01eb07e3bb013a3bf73801d07b662c01690903b201709718b7010b9ba9d60131003c5d012c48182801a421645c01dddbee600132796cc3012e680d45018e35b79f
café 🚀	event:1/0	\\x1830afaf025987a56f7264657202a4736c6f7401a56672616d65cd0299a574696d6564c3a36b6579d92430653734646537392d393439342d346338302d626135322d613631343238343736303762a46e616d65a467696674a46a736f6ea137
café 🚀	log:0:4/0	\\xbb10e592027c84aa67656e65726174696f6e02a461744d73cb427a2ceb815b662ca56166746572cd01f4a56279746573c45001ad3847cd0108862a2d0100019ed201d7419a2b01131cee48011a0ac28e01a938be200128be950b01a2a9feef01417db8e301f2235e52010924f5cc014d34cf2f0168b6d7f901fafb838101b728fb3c
\.


--
-- Data for Name: schema; Type: TABLE DATA; Schema: rollroom; Owner: -
--

COPY rollroom.schema (version) FROM stdin;
1
\.


--
-- Data for Name: totals; Type: TABLE DATA; Schema: rollroom; Owner: -
--

COPY rollroom.totals (rooms, bytes, at) FROM stdin;
1	665	2027-01-01 00:48:16.764029+00
\.


--
-- Name: owners_epoch_seq; Type: SEQUENCE SET; Schema: rollroom; Owner: -
--

SELECT pg_catalog.setval('rollroom.owners_epoch_seq', 1, true);


--
-- Name: owners owners_pkey; Type: CONSTRAINT; Schema: rollroom; Owner: -
--

ALTER TABLE ONLY rollroom.owners
    ADD CONSTRAINT owners_pkey PRIMARY KEY (name);


--
-- Name: processes processes_pkey; Type: CONSTRAINT; Schema: rollroom; Owner: -
--

ALTER TABLE ONLY rollroom.processes
    ADD CONSTRAINT processes_pkey PRIMARY KEY (id);


--
-- Name: rooms rooms_pkey; Type: CONSTRAINT; Schema: rollroom; Owner: -
--

ALTER TABLE ONLY rollroom.rooms
    ADD CONSTRAINT rooms_pkey PRIMARY KEY (id);


--
-- Name: rows rows_pkey; Type: CONSTRAINT; Schema: rollroom; Owner: -
--

ALTER TABLE ONLY rollroom.rows
    ADD CONSTRAINT rows_pkey PRIMARY KEY (name, key);


--
-- Name: owners_process_idx; Type: INDEX; Schema: rollroom; Owner: -
--

CREATE INDEX owners_process_idx ON rollroom.owners USING btree (process);


--
-- Name: rooms_alarm_ms_idx; Type: INDEX; Schema: rollroom; Owner: -
--

CREATE INDEX rooms_alarm_ms_idx ON rollroom.rooms USING btree (alarm_ms);


--
-- Name: rooms_unplayed_since_ms_idx; Type: INDEX; Schema: rollroom; Owner: -
--

CREATE INDEX rooms_unplayed_since_ms_idx ON rollroom.rooms USING btree (unplayed_since_ms) WHERE (unplayed_since_ms IS NOT NULL);


--
-- Name: rooms_user_keys_idx; Type: INDEX; Schema: rollroom; Owner: -
--

CREATE INDEX rooms_user_keys_idx ON rollroom.rooms USING gin (user_keys) WHERE (user_keys <> '{}'::text[]);


--
-- Name: owners owners_process_fkey; Type: FK CONSTRAINT; Schema: rollroom; Owner: -
--

ALTER TABLE ONLY rollroom.owners
    ADD CONSTRAINT owners_process_fkey FOREIGN KEY (process) REFERENCES rollroom.processes(id) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--

\unrestrict cgdnJgZM9TmfofIUuGt7fGnPrzN50qVNcm7tRLaBZualKobqBr1C0RnlW2BbCx9

