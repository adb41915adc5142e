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

-- Sketches from sketches.

CREATE FUNCTION sketch_can_merge(sketch, sketch) RETURNS boolean
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_intersect(sketch, sketch) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_fold(sketch) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_fold(sketch, fpr float8) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_remove(sketch, key anycompatible) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_remove(sketch, key sketch_literal) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_advance_to(sketch, "time" bigint) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_groups(sketch) RETURNS TABLE (name text, part sketch)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_import(format text, bytea) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_import(format text, bytea, value_type text) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_import(format text, bytea, value_type text, seed bigint) RETURNS sketch
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_export(format text, sketch) RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;

-- Answers.

CREATE FUNCTION sketch_rank(sketch, value float8) RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_rank_bounds(sketch, value float8,
    OUT estimate float8, OUT lower float8, OUT upper float8)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_estimate_intersection(sketch, sketch, confidence float8 DEFAULT 0.99,
    OUT estimate float8, OUT lower float8, OUT upper float8)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_count_bounds(sketch, key anycompatible, confidence float8 DEFAULT 0.99,
    OUT estimate bigint, OUT lower bigint, OUT upper bigint)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_count_bounds(sketch, key sketch_literal, confidence float8 DEFAULT 0.99,
    OUT estimate bigint, OUT lower bigint, OUT upper bigint)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION sketch_above(sketch, share float8, certain boolean DEFAULT false)
  RETURNS TABLE (key text, estimate bigint, lower bigint, upper bigint)
  AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 10;
