# shellcheck shell=bash disable=SC2034,SC2154
# Sourced after common.sh: the Python module and the PostgreSQL extension, built into folders of their
# own, so that nothing of Sketchline's is installed on the system.

# Sets `python` to an interpreter that has the tools and the libraries that the tests use.
ensure_python() {
  python=$(ensure_conda python python=3.12 pip nanobind scikit-build-core numpy pyarrow pandas polars \
    python-duckdb pyspark=4.1 pytest ruff mypy)/bin/python
}

# The same for the tests and benchmarks beside `datasketches`, which needs an older NumPy.
ensure_datasketches() {
  python=$(ensure_conda datasketches python=3.12 datasketches=5.2 pyarrow=25 pytest)/bin/python
}

# Builds the wheel, and puts what it installs on PYTHONPATH.
stage_python() {
  ensure_packages "${core_packages[@]}" git
  ensure_python
  # Left to itself, the build would use the compiler's flags that this Python was built with.
  export CC=${CC:-cc} CXX=${CXX:-c++}
  rm -rf build/wheels build/site
  "$python" -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir build/wheels . >&2
  "$python" -m pip install --quiet --root-user-action ignore --no-index --no-deps --target build/site build/wheels/*.whl >&2
  export PYTHONPATH=$PWD/build/site
}

ensure_java() {
  command -v java >/dev/null || ensure_packages default-jre-headless
}

postgres_version() { pg_config --version | grep -oE '[0-9]+' | head -n 1; }

stage_postgres() {
  ensure_packages "${core_packages[@]}" postgresql postgresql-server-dev-all
  build_preset postgres sketchline_postgres -UPG_CONFIG "-DSKETCHLINE_WERROR=${SKETCHLINE_WERROR:-OFF}"
  DESTDIR=$PWD/build/postgres/staged cmake --install build/postgres --component postgres >/dev/null
}

# The same for the newest server in conda-forge, in the same build, which compiles little anew. Sets
# SKETCHLINE_NEWEST_POSTGRES to that server's folder.
stage_newest_postgres() {
  ensure_packages "${core_packages[@]}"
  SKETCHLINE_NEWEST_POSTGRES=$(ensure_conda newest-postgres postgresql)
  export SKETCHLINE_NEWEST_POSTGRES
  build_preset postgres sketchline_postgres "-DSKETCHLINE_WERROR=${SKETCHLINE_WERROR:-OFF}" \
    "-DPG_CONFIG=$SKETCHLINE_NEWEST_POSTGRES/bin/pg_config"
  cmake --install build/postgres --component postgres >/dev/null
}
