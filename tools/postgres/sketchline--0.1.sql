\echo Use "CREATE EXTENSION sketchline" to load this file. \quit

-- The type. Its bytes are those of a sketch's file.

CREATE TYPE sketch;
CREATE FUNCTION sketch_in(cstring) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_receive(internal) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_out(sketch) RETURNS cstring
  AS 'byteaout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_send(sketch) RETURNS bytea
  AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE sketch (input = sketch_in, output = sketch_out, receive = sketch_receive,
  send = sketch_send, storage = extended);

CREATE FUNCTION sketch_from_bytes(bytea) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE CAST (bytea AS sketch) WITH FUNCTION sketch_from_bytes(bytea) AS ASSIGNMENT;
CREATE CAST (sketch AS bytea) WITHOUT FUNCTION AS ASSIGNMENT;

-- Building and merging.

CREATE FUNCTION sketch_new(kind text, options text DEFAULT '') RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_add(sketch, key anycompatible, weight bigint DEFAULT 1) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_merge(sketch, sketch) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
CREATE OPERATOR || (leftarg = sketch, rightarg = sketch, function = sketch_merge);

CREATE FUNCTION sketch_add_step(internal, text, anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION sketch_add_step(internal, text, anycompatible, text) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION sketch_add_step(internal, text, anycompatible, text, bigint) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION sketch_merge_step(internal, sketch) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_combine(internal, internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION sketch_serialize(internal) RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_deserialize(bytea, internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_final(internal) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE AGGREGATE sketch_agg(kind text, key anycompatible) (
  sfunc = sketch_add_step, stype = internal, finalfunc = sketch_final, combinefunc = sketch_combine,
  serialfunc = sketch_serialize, deserialfunc = sketch_deserialize, parallel = safe);
CREATE AGGREGATE sketch_agg(kind text, key anycompatible, options text) (
  sfunc = sketch_add_step, stype = internal, finalfunc = sketch_final, combinefunc = sketch_combine,
  serialfunc = sketch_serialize, deserialfunc = sketch_deserialize, parallel = safe);
CREATE AGGREGATE sketch_agg(kind text, key anycompatible, options text, weight bigint) (
  sfunc = sketch_add_step, stype = internal, finalfunc = sketch_final, combinefunc = sketch_combine,
  serialfunc = sketch_serialize, deserialfunc = sketch_deserialize, parallel = safe);
CREATE AGGREGATE sketch_merge_agg(sketch) (
  sfunc = sketch_merge_step, stype = internal, finalfunc = sketch_final, combinefunc = sketch_combine,
  serialfunc = sketch_serialize, deserialfunc = sketch_deserialize, parallel = safe);

-- Answers.

CREATE FUNCTION sketch_contains(sketch, key anycompatible) RETURNS boolean
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_estimate(sketch, key anycompatible) RETURNS bigint
  AS 'MODULE_PATHNAME', 'sketch_estimate_key' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_estimate(sketch) RETURNS bigint
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_bounds(sketch, confidence float8 DEFAULT 0.99,
    OUT estimate float8, OUT lower float8, OUT upper float8)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_quantile(sketch, q float8) RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_quantile_bounds(sketch, q float8,
    OUT estimate float8, OUT lower float8, OUT upper float8)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_top(sketch, count integer DEFAULT 10)
  RETURNS TABLE (key text, estimate bigint, lower bigint, upper bigint)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 10;
CREATE FUNCTION sketch_sample(sketch) RETURNS SETOF text
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_info(sketch) RETURNS TABLE (name text, value text)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 10;
