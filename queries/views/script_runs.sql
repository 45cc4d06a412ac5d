-- One row per finished PRE or POST script.
create or replace view script_runs as from derived_script_runs;
