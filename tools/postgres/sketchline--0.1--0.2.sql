\echo Use "ALTER EXTENSION sketchline UPDATE" to load this file. \quit

-- SQL prefers a type of strings to anycompatible for a key that has no type, such as a bare
-- literal. Nothing else is cast to this one.

CREATE TYPE sketch_literal;
CREATE FUNCTION sketch_literal_in(cstring) RETURNS sketch_literal
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_literal_receive(internal) RETURNS sketch_literal
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_literal_out(sketch_literal) RETURNS cstring
  AS 'textout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_literal_send(sketch_literal) RETURNS bytea
  AS 'textsend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE sketch_literal (input = sketch_literal_in, output = sketch_literal_out,
  receive = sketch_literal_receive, send = sketch_literal_send, like = text, category = 'S');

CREATE FUNCTION sketch_add(sketch, key sketch_literal, weight bigint DEFAULT 1) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_contains(sketch, key sketch_literal) RETURNS boolean
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION sketch_estimate(sketch, key sketch_literal) RETURNS bigint
  AS 'MODULE_PATHNAME', 'sketch_estimate_key' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE AGGREGATE sketch_agg(kind text, key sketch_literal) (
  sfunc = sketch_add_step, stype = internal, finalfunc = sketch_final, combinefunc = sketch_combine,
  serialfunc = sketch_serialize, deserialfunc = sketch_deserialize, parallel = safe);
CREATE AGGREGATE sketch_agg(kind text, key sketch_literal, options text) (
  sfunc = sketch_add_step, stype = internal, finalfunc = sketch_final, combinefunc = sketch_combine,
  serialfunc = sketch_serialize, deserialfunc = sketch_deserialize, parallel = safe);
CREATE AGGREGATE sketch_agg(kind text, key sketch_literal, options text, weight bigint) (
  sfunc = sketch_add_step, stype = internal, finalfunc = sketch_final, combinefunc = sketch_combine,
  serialfunc = sketch_serialize, deserialfunc = sketch_deserialize, parallel = safe);
